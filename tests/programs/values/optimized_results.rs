// LLVM leaves the result's address out of rax when it knows all callers, and what is left there may
// well point into the stack.
#![allow(dead_code)]

#[derive(Debug)]
struct Three(u64, u64, u64);

#[inline(never)]
fn pick(numbers: &[u64; 8]) -> &u64 {
    &numbers[unsafe { std::ptr::read_volatile(&numbers[0]) } as usize & 3]
}

#[inline(never)]
fn returns_stale(numbers: &[u64; 8]) -> Three {
    let first = pick(numbers) as *const u64;
    unsafe { std::arch::asm!("/* {0} */", in(reg) first) };
    Three(7, 8, 9)
}

// Only the second is used, so only that is returned.
#[inline(never)]
fn returns_half(numbers: &[u64; 8]) -> (u64, u64) {
    (*pick(numbers), numbers[0] * 7)
}

fn main() {
    let numbers = [std::env::args().count() as u64, 2, 3, 4, 5, 6, 7, 8];
    println!("{:?}", returns_stale(&numbers));
    println!("{}", returns_half(&numbers).1 + 1);
}
