// The structs of Rust's library that wrap one value. It dies in `main`.
#![allow(unused_variables)]
use std::cell::{Cell, Ref, RefCell};
use std::ffi::CString;
use std::fmt::Debug;
use std::num::NonZeroU32;
use std::path::Path;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

#[derive(Debug)]
#[repr(align(64))]
struct Aligned(u8);

fn main() {
    let no = Cell::new(false);
    let shared = Rc::new(RefCell::new(vec![1, 2]));
    let reader = shared.borrow();
    let tail = Ref::map(shared.borrow(), |all| &all[1..]);
    let written = RefCell::new((3, 4));
    let writer = written.borrow_mut();
    let positive = NonZeroU32::new(5).unwrap();
    let owned = CString::new("text").unwrap();
    let borrowed = owned.as_c_str();
    let pinned = Box::pin(6);
    let pointer = NonNull::from(&*pinned);
    let path: Rc<Path> = Path::new("/a").into();
    let shared_text: Arc<std::ffi::CStr> = borrowed.into();
    let open: Rc<RefCell<dyn Debug>> = Rc::new(RefCell::new(Aligned(7)));
    let open_reference = &*open;
    let locked: Arc<Mutex<dyn Debug>> = Arc::new(Mutex::new(8u64));
    let object: Rc<dyn Debug> = Rc::new(Aligned(9));
    let ends_in_slice: Rc<RefCell<[u8]>> = Rc::new(RefCell::new([1, 2]));
    unsafe { std::ptr::write_volatile(8 as *mut u8, 0) };
}
