"""Chats with an exported language model: chat.py MODEL.tflite tokenizer.json

docs/transformers.md says how to export one. The turns are marked up as ChatML.
"""

import sys

import kernsmith
import numpy as np
from tokenizers import Tokenizer

model, tokenizer = kernsmith.Model(sys.argv[1]), Tokenizer.from_file(sys.argv[2]).compile()
end_of_turn = tokenizer.token_to_id("<|im_end|>")
prefill = next(name for name in model.signatures if name.startswith("prefill"))
inputs = model.signatures[prefill].inputs
_, _, prefill_length, capacity = inputs["mask"].shape
cache = {
    name: np.zeros(info.shape, info.dtype) for name, info in inputs.items() if "kv_cache" in name
}
history: list[int] = []  # The cache holds all of these but the last.


def run(signature: str, first: int, count: int) -> dict[str, np.ndarray]:
    """Passes `count` tokens through the model, and updates the cache in place."""
    positions = np.arange(first, first + count, dtype=np.int32)
    tokens = np.resize(np.array(history[first : first + count], np.int32), (1, count))
    mask = (np.arange(capacity) <= positions[:, None])[None, None]
    if inputs["mask"].dtype != bool:
        mask = np.where(mask, 0, np.finfo(np.float32).min).astype(np.float32)
    step = {"tokens": tokens, "input_pos": positions, "mask": mask}
    return model.call(signature, step | cache, out=cache)


def answer(question: str) -> None:
    seen = max(len(history) - 1, 0)
    turn = f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
    history.extend(tokenizer.encode("\n" * bool(history) + turn).ids)
    if len(history) >= capacity:
        sys.exit("the cache is full")
    # A prefill has a fixed length. Later tokens overwrite what it leaves past the prompt's end.
    for first in range(seen, len(history) - 1, prefill_length):
        run(prefill, min(first, capacity - prefill_length), prefill_length)
    stream = tokenizer.decode_stream(skip_special_tokens=True)
    while history[-1] != end_of_turn and len(history) < capacity:
        history.append(int(run("decode", len(history) - 1, 1)["logits"].argmax()))
        print(stream.step(history[-1]) or "", end="", flush=True)
    print()


print("> ", end="", flush=True)
for line in sys.stdin:
    answer(line.strip())
    print("> ", end="", flush=True)
