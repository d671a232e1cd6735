# Flow of control that compilers make only now and then. Nothing here has unwind tables.
        .macro  function name
        .type   \name, @function
\name:
        .endm

        .text
        .globl  main
function main
        push    %rax
        call    two_entries
        call    shared_header
        call    continues
        call    hidden_table
        call    conditional_tail
        xor     %eax, %eax
        pop     %rdx
        ret

# A cycle with two entries, and a natural loop in it.
function two_entries
        mov     $4, %ecx
        test    %rsp, %rsp
        jz      2f
1:      mov     $3, %edx
3:      dec     %edx
        jnz     3b
2:      dec     %ecx
        jnz     1b
        ret

function shared_header
        xor     %ecx, %ecx
        xor     %edx, %edx
1:      add     $1, %edx
        cmp     $5, %edx
        jne     1b
        xor     %edx, %edx
        add     $1, %ecx
        cmp     $3, %ecx
        jne     1b
        ret

# Two back edges, but one loop.
function continues
        xor     %ecx, %ecx
1:      add     $1, %ecx
        test    $1, %ecx
        jnz     1b
        mov     %ecx, %edx
        cmp     $8, %ecx
        jne     1b
        ret

# Its targets are in no table, and their addresses are not taken.
function hidden_table
        mov     $7, %ecx
1:      mov     %ecx, %eax
        and     $1, %eax
        shl     $4, %eax
        lea     2f+1(%rip), %rdx
        lea     -1(%rdx,%rax), %rax
        notrack jmp *%rax
        .balign 16
2:      mov     $1, %esi
        jmp     3f
        .balign 16
        mov     $2, %esi
3:      dec     %ecx
        jnz     1b
        ret

function conditional_tail
        mov     $6, %ecx
1:      dec     %ecx
        jz      tail
        jmp     1b

function tail
        endbr64
        mov     $2, %ecx
1:      dec     %ecx
        jnz     1b
        ret
        .size   tail, . - tail

        .section .note.GNU-stack, "", @progbits
