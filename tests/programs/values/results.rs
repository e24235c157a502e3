// The results that Rust is known to return in certain registers, and one that it is not.
#![allow(dead_code)]

static mut TOTAL: u32 = 9;

fn returns_number() -> i16 {
    -5
}

fn returns_pair() -> (u8, f32) {
    (1, 2.5)
}

fn returns_text() -> &'static str {
    "text"
}

fn returns_string() -> String {
    String::from("owned")
}

fn returns_array() -> [f32; 2] {
    [1.0, 2.0]
}

fn main() {
    unsafe { TOTAL += 1 };
    let _all = (returns_number(), returns_pair(), returns_text(), returns_string(), returns_array());
}
