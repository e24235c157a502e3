// Enums and other results. A comment gives what each must be shown as, without paths.
#![allow(dead_code)]
use std::convert::Infallible;

#[repr(C)]
struct Wrapped(f32);

macro_rules! results {
    ($($name:ident: $type:ty = $value:expr;)*) => {
        $(fn $name() -> $type { $value })*
        fn main() { $(let _ = $name();)* }
    };
}

results! {
    returns_tagged: Option<i32> = Some(5);                      // Some(5)
    returns_real: Option<f64> = Some(1.5);                      // Some(1.5)
    returns_niche: Option<bool> = Some(false);                  // Some(false)
    returns_wide_niche: Option<&'static str> = Some("a");       // Some("a")
    returns_alike: Result<u32, u32> = Err(4);                   // Err(4)
    returns_unlike: Result<i32, u32> = Ok(-1);                  // <unavailable>
    returns_only_error: Result<Infallible, u32> = Err(9);       // Err(9)
    returns_four_words: [u64; 4] = [1, 2, 3, 4];                // [1, 2, 3, 4]
    returns_wrapped: Wrapped = Wrapped(1.5);                    // <unavailable>
}
