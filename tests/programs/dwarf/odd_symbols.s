# Symbols that share, nest and leave out their extents. Every piece is 16 bytes.
	.macro function name, size, type=@function
	.type \name, \type
	.size \name, \size
\name:
	.endm

	.text
	.globl public_alias, sized, resolved
	function local_alias, 16
	function public_alias, 16
	.fill 16, 1, 0x90

	function sized, 32
	function empty_at_start, 0
	.fill 16, 1, 0x90
label_inside:
	.fill 16, 1, 0x90

	function outer, 48
	.fill 16, 1, 0x90
	function inner, 16
	.fill 32, 1, 0x90

	.fill 16, 1, 0x90

	function resolved, 16, @gnu_indirect_function
	.fill 16, 1, 0x90

	function sizeless, 0
	.fill 16, 1, 0x90
last_label:
	.fill 16, 1, 0x90
