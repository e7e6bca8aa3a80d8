/* embed.h: the contents of a source file as a string, taken at build time. */
#ifndef OKLC_SUPPORT_EMBED_H
#define OKLC_SUPPORT_EMBED_H
/* The label is global because link-time optimisation may move its users to another object. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name                    \
            ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                                      \
    extern const char name[] __attribute__((visibility("hidden")))

#endif
