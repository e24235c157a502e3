//! A library that needs nothing of std, so that it links quickly.
#![no_std]

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

pub mod tally {
    pub struct Counter<T>(pub T);

    impl<T: Copy + Into<u64>> Counter<T> {
        #[inline(never)]
        pub fn total(&self, values: &[T]) -> u64 {
            values.iter().fold(self.0.into(), |sum: u64, &value| sum.wrapping_mul(value.into()))
        }
    }

    #[inline(never)]
    pub fn größe(values: &[u32]) -> u64 {
        Counter(3u32).total(values) ^ 5
    }
}

#[no_mangle]
pub fn entry(values: &[u32]) -> u64 {
    tally::größe(values) ^ 9
}
