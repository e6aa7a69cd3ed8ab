# AVX-512 in the forms whose spelling is easy to get wrong. Assembled, never run.

# Masks, and displacements that the encoding scales by the operand's size
    vaddps %zmm31,%zmm16,%zmm2
    vaddps %zmm0,%zmm1,%zmm2{%k1}
    vaddpd -0x80(%r13,%r9,8),%ymm17,%ymm2{%k7}{z}
    vmovdqu8 %zmm0,0x40(%rdi){%k2}
    vmovdqu64 0x1000(%rip),%zmm20{%k2}{z}
    vpblendmd %zmm0,%zmm1,%zmm2{%k3}{z}
    vpcompressd %zmm1,0x4(%rax){%k1}
    vpexpandq 0x8(%rax),%zmm1{%k1}{z}
    vpmovqb %zmm1,0x8(%rax){%k1}
    vpternlogd $0xff,%zmm0,%zmm0,%zmm0
    vextracti64x4 $1,%zmm1,0x20(%rax){%k1}
    vptestnmb %ymm16,%ymm17,%k1{%k2}
    kmovq %k1,%rax
    kmovw (%rax),%k1
    kandnw %k1,%k2,%k3
    kortestd %k0,%k1
    kshiftlb $3,%k1,%k2
    vpmovm2b %k1,%zmm0

# Broadcasts
.irp vector, xmm, ymm, zmm
    vpbroadcastd %eax,%\vector\()1{%k1}
    vbroadcastss 0x4(%rax),%\vector\()17
.endr
    vbroadcasti32x4 (%rax),%zmm1
    vpaddq 0x8(%rax){1to2},%xmm1,%xmm2
    vpaddd 0x8(%rax){1to4},%xmm1,%xmm2
    vmulpd 0x8(%rip){1to8},%zmm1,%zmm2{%k1}{z}
    vfmadd231ps (%rax){1to16},%zmm1,%zmm2
    vaddph (%rax){1to32},%zmm1,%zmm2
    vcmpltps (%rax){1to8},%ymm1,%k1
    vcvtps2pd (%rax){1to8},%zmm1

# Vector lengths that no register shows
.irp operation, vcvtpd2ps, vcvttpd2dq, vcvtpd2udq, vcvtuqq2ps
    \operation\()x (%rax),%xmm16
    \operation\()y (%rax),%xmm16
    \operation (%rax),%ymm16
    \operation (%rax){1to2},%xmm1
    \operation (%rax){1to4},%xmm1
    \operation (%rax){1to8},%ymm1
.endr
.irp length, x, y, z
    vfpclassps\length $1,(%rax),%k1
    vcvtpd2ph\length (%rax),%xmm1
.endr
    vfpclasspd $1,(%rax){1to8},%k1{%k2}

# Rounding and suppressed exceptions
.irp mode, rn, rd, ru, rz
    vaddpd {\mode-sae},%zmm0,%zmm1,%zmm2{%k1}{z}
    vsqrtps {\mode-sae},%zmm0,%zmm1
    vcvtsd2si {\mode-sae},%xmm0,%rax
    vcvtsi2ss %rax,{\mode-sae},%xmm0,%xmm1
.endr
    vmaxps {sae},%zmm0,%zmm1,%zmm2
    vucomisd {sae},%xmm0,%xmm1
    vrndscalepd $4,{sae},%zmm0,%zmm1
    vcvtps2ph $4,{sae},%zmm0,%ymm1

# Gathers and scatters
    vpgatherdd 0x10(%rax,%zmm20,4),%zmm1{%k1}
    vgatherqpd (,%zmm4,8),%zmm1{%k1}
    vpgatherqd (%rax,%ymm2,1),%xmm1{%k1}
    vpscatterdq %zmm1,-0x8(%rsp,%ymm2,8){%k1}
    vpgatherdd %ymm3,(%rax,%ymm2,4),%ymm1
    vgatherqps %xmm3,(%rax,%ymm2,4),%xmm1

# Every comparison, and the first that has no name
.set predicate, 0
.rept 33
    vcmpps $predicate,%zmm0,%zmm1,%k1{%k2}
    vcmppd $predicate,{sae},%zmm0,%zmm1,%k1
    vcmpsd $predicate,(%rax),%xmm1,%xmm2
    vpcmpub $predicate,(%rax),%zmm1,%k1
    vpcmpq $predicate,%ymm0,%ymm1,%k1
    .set predicate, predicate + 1
.endr

# Instructions that have both a VEX and an EVEX form
    {evex} vpaddd %xmm0,%xmm1,%xmm2
    {vex} vpdpbusd %ymm0,%ymm1,%ymm2
