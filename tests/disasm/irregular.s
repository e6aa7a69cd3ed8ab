# What JIT compilers emit, and spellings that follow no rule. Assembled, never run.

# HotSpot's padding, barriers, polls and calls
start:
    .byte 0x66, 0x90
    .byte 0x66, 0x66, 0x90
    .byte 0x66, 0x66, 0x66, 0x90
    .byte 0x0f, 0x1f, 0x40, 0x00
    .byte 0x0f, 0x1f, 0x84, 0x00, 0x7c, 0x01, 0x00, 0xff
    .byte 0x66, 0x66, 0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00
    .byte 0x40, 0x55 # a push made long enough to patch
    lock addl $0,-0x40(%rsp)
    lock cmpxchg %r10,(%rsi)
    test %eax,(%r10)
    mov %eax,-0x14000(%rsp)
    cmp 0x450(%r15),%rsp
    cmpl $0,0x20(%r15)
    movb $0,(%r11,%r10,1)
    mov 0xc(%r12,%r10,8),%r11d
    prefetchw 0xc0(%r10)
    prefetchnta 0x100(%r10)
    movabs $0x7f0012345678,%r10
    call *%r10
    jmp *(%r10,%r11,8)
    vzeroupper
    hlt

# Conditions and branches
.irp condition, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
    j\condition start
    set\condition (%rax)
    cmov\condition %rax,%rbx
.endr
    .byte 0x3e, 0x74, 0x00, 0x2e, 0x74, 0x00 # hints
    jrcxz .
    jecxz .
    loopne .
    xbegin .
    notrack jmp *%rax
    bnd jmp *0x10(%rip)
    bnd jmp .
    addr32 call start
    lcall *(%rax)
    repz ret
    ret $8
    lretq

# Sizes
.irp size, b, w, l, q
    add\size $-1,(%rax)
    test\size $-2,(%rax)
    mov\size $-3,(%rax)
    idiv\size (%rax)
    sar\size (%rax)
    shl\size %cl,(%rax)
    rep movs\size
    rep stos\size
    repz cmps\size
    repnz scas\size
    lods\size
.endr
.irp extension, movsbw, movzbw
    \extension (%rax),%ax
.endr
.irp extension, movsbq, movswq, movslq, movzbq, movzwq
    \extension (%rax),%rax
.endr
.irp bare, cbtw, cwtl, cltq, cwtd, cltd, cqto, pushf, popf, leave, xlat, insb, outsl, pause
    \bare
.endr
    push $-1
    pushw $-1
    push (%rax)
    imul $-3,%eax,%ebx
    shr %eax
    shld %cl,%eax,(%rax)
    btl $3,(%rax)
    crc32b (%rax),%eax
    crc32q (%rax),%rax
    enter $16,$1
    in (%dx),%al
    cmpxchg16b (%rax)
    xacquire lock incl (%rax)
    xrelease movl $0,(%rax)
    clflush (%rax)
    clwb (%rax)
    cvtsi2sdl (%rax),%xmm0
    vcvtsi2ssq (%rax),%xmm0,%xmm0

# Addresses
    mov %fs:0x28,%rax
    mov %gs:-8(%rax),%rax
    mov -8,%eax
    mov -8(,%rax,8),%rax
    mov (%eax,%ebx,2),%eax
    lea -8(%rip),%rax
    movabs 0x1122334455667788,%al
    .byte 0x48, 0x8d, 0x74, 0x26, 0x00 # an index field that names no register

# Vectors
.irp predicate, 0, 1, 2, 3, 4, 5, 6, 7, 8
    cmpsd $\predicate,%xmm0,%xmm1
    vpcomub $\predicate,%xmm0,%xmm1,%xmm2
.endr
.irp halves, 0x00, 0x01, 0x10, 0x11, 0x20
    pclmulqdq $\halves,%xmm0,%xmm1
    vpclmulqdq $\halves,%xmm0,%xmm1,%xmm2
.endr
    pblendvb %xmm0,%xmm1,%xmm2
    sha256rnds2 %xmm0,%xmm1,%xmm2
    vblendvps %ymm0,(%rax),%ymm2,%ymm3
    pcmpestri $0xc,(%rax),%xmm0
    pcmpestriq $0xc,(%rax),%xmm0
    pshufd $0xff,%xmm0,%xmm1
    lddqu (%rax),%xmm0
    movsd (%rax),%xmm0
    movq %rax,%xmm0

# x87
.irp operation, fadd, fmul, fsub, fsubr, fdiv, fdivr
    \operation %st(2),%st
    \operation %st,%st(2)
    \operation\()p %st,%st(2)
    \operation\()s (%rax)
    \operation\()l (%rax)
.endr
.irp operation, fldt, fstpt, filds, fildl, fildll, fisttpll, fidivrs, fldcw, fstcw, fnstenv
    \operation (%rax)
.endr
.irp operation, fld, fstp, fxch, fcom, fcomp, fucom, fucomp, fucomip, ffree
    \operation %st(0)
.endr
    fcmovnbe %st(1),%st
    fstsw %ax
