struct Noisy(u32);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
    }
}

fn descend(depth: u32) {
    let _noisy = Noisy(depth);
    if depth == 0 {
        panic!("at the bottom");
    }
    descend(depth - 1);
}

fn main() {
    for depth in 0..4 {
        println!("caught {}", std::panic::catch_unwind(|| descend(depth)).is_err());
    }
    println!("joined {}", std::thread::spawn(|| descend(2)).join().is_err());
}
