"""examples/chat.py, on a model whose next token is the sum of all that its mask lets it see."""

import os
import subprocess
import sys

from tokenizers import Tokenizer, models, pre_tokenizers

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack
from tools.tflite_programs import add_signature, combine

WORDS = ["<|im_start|>", "<|im_end|>", "user", "assistant", *"abcdefg"]
CAPACITY = 62


def step(count):
    tokens, positions = Tensor("int32", (1, count)), Tensor("int32", (count,))
    mask, cache = Tensor("bool", (1, 1, count, CAPACITY)), Tensor("int32", (CAPACITY,))
    graph = Graph([tokens, positions, mask, cache])

    def add(name, inputs, dtype, shape, *options):
        graph.operators.append(Operator(name, inputs, [Tensor(dtype, shape)], *options))
        return graph.results[-1]

    flat = add("RESHAPE", [tokens, constant([count])], "int32", (count,))
    first = add("SLICE", [positions, constant([0]), constant([1])], "int32", (1,))
    cache = add("DYNAMIC_UPDATE_SLICE", [cache, flat, first], "int32", cache.shape)
    graph.inner_outputs.append(cache)
    seen = add("SELECT_V2", [mask, cache, constant(0)], "int32", mask.shape)
    total = add("SUM", [seen, constant([3])], "int32", (1, 1, count))
    token = add("FLOOR_MOD", [total, constant(len(WORDS))], "int32", total.shape)
    inputs = [token, constant(len(WORDS)), constant(1, "float32"), constant(0, "float32")]
    add("ONE_HOT", inputs, "float32", (1, 1, count, len(WORDS)), "OneHotOptions", {"axis": -1})
    return graph


def replies(questions):
    history = []
    for question in questions:
        turn = f"<|im_start|> user {question} <|im_end|> <|im_start|> assistant"
        history += map(WORDS.index, turn.split())
        start = len(history)
        while WORDS[history[-1]] != "<|im_end|>":
            history.append(sum(history) % len(WORDS))
            assert len(history) < CAPACITY
        yield " ".join(WORDS[token] for token in history[start:-1])


def test_each_reply_follows_from_the_whole_conversation(root, tmp_path):
    model = combine(step(4), step(1))
    for index, name in enumerate(("prefill_4", "decode")):
        inputs = ["tokens", "input_pos", "mask", "kv_cache_0"]
        add_signature(model, name, index, inputs, ["kv_cache_0", "logits"])
    (tmp_path / "model.tflite").write_bytes(pack(model))
    tokenizer = Tokenizer(models.WordLevel({word: code for code, word in enumerate(WORDS)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(WORDS[:2])
    tokenizer.save(str(tmp_path / "tokenizer.json"))

    questions = ["a b c d e", "g", "b b"]
    output = subprocess.check_output(
        [sys.executable, root / "examples/chat.py", "model.tflite", "tokenizer.json"],
        input="\n".join(questions),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(root / "bazel-bin/python/site")},
        text=True,
    )
    assert output == "".join(f"> {reply}\n" for reply in replies(questions)) + "> "
