# The example of docs/adding-a-kernel.md. %rdi is the count, %rsi the input and %rdx the output.
  movl $0x80808080, %eax
  movd %eax, %xmm0
  pshufd $0, %xmm0, %xmm0
1:
  cmpq $(.Lbytes), %rdi
  jb 3f
  .rept .Lbytes / 16
  movdqu (%rsi), %xmm1
  pxor %xmm0, %xmm1
  movdqu %xmm1, (%rdx)
  addq $16, %rsi
  addq $16, %rdx
  .endr
  subq $(.Lbytes), %rdi
  jmp 1b
2:
  movb (%rsi,%rdi), %cl
  xorb %al, %cl
  movb %cl, (%rdx,%rdi)
3:
  subq $1, %rdi
  jae 2b
  ret
