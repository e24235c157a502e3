use std::collections::BTreeMap;

#[inline(never)]
fn tally(count: u64) -> usize {
    let mut words = BTreeMap::<String, [u8; 4]>::new();
    for i in 0..count {
        words.entry(format!("{:x}", i * 7919 % 5003)).or_default()[0] ^= 1;
    }
    words.len()
}

fn main() {
    let count: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let other = std::thread::spawn(move || tally(count));
    assert_eq!(tally(count), other.join().unwrap());
}
