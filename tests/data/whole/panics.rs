//! Threads, channels, collections, a frame of many pages, and panics that are caught.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hint::black_box;
use std::panic;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

struct Noisy(String);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}, panicking: {}", self.0, thread::panicking());
    }
}

#[inline(never)]
fn descend(depth: usize, items: &[u32]) -> u32 {
    let _frame = Noisy(format!("frame {depth}"));
    if depth == 0 { items[black_box(9)] } else { descend(depth - 1, items) + 1 }
}

#[inline(never)]
fn large_frame(seed: u8) -> u64 {
    let mut page = [0u8; 100_000];
    page.iter_mut().enumerate().for_each(|(index, byte)| *byte = seed.wrapping_mul(index as u8));
    black_box(&page).iter().map(|&byte| u64::from(byte)).sum()
}

fn main() {
    panic::set_hook(Box::new(|info| println!("panic: {:?}", info.payload_as_str())));
    println!("{:?}", panic::catch_unwind(|| descend(2, &[1, 2, 3])).is_err());

    let (sender, receiver) = mpsc::channel();
    let total = Arc::new(AtomicU64::new(0));
    let workers: Vec<_> = (0..4u64)
        .map(|id| {
            let sender = sender.clone();
            let total = Arc::clone(&total);
            thread::spawn(move || {
                for item in 0..100 {
                    total.fetch_add(item * id, Ordering::Relaxed);
                    sender.send((id, item * item)).unwrap();
                }
            })
        })
        .collect();
    drop(sender);
    let mut sums = HashMap::new();
    receiver.iter().for_each(|(id, square)| *sums.entry(id).or_insert(0) += square + id);
    workers.into_iter().for_each(|worker| worker.join().unwrap());
    println!("{:?} {total:?}", BTreeMap::from_iter(sums));

    let lock = Arc::new(Mutex::new(VecDeque::from([1.5f64, -2.25, 1e300])));
    let shared = Arc::clone(&lock);
    let poisoner = thread::spawn(move || {
        shared.lock().map(|mut queue| queue.push_front(black_box(0.1) / f64::from(7 / black_box(0))))
            .is_ok()
    });
    println!("{} {lock:?}", poisoner.join().is_err());

    let mut words: Vec<_> = "Straße über den Fluß, and back".split(' ').map(str::to_uppercase).collect();
    words.sort_by_key(|word| (word.len(), word.clone()));
    let wide = black_box(u128::MAX / 3).checked_mul(2).map(|it| it.rotate_left(17) % 1_000_000_007);
    println!("{words:?} {wide:?} {}", large_frame(black_box(3)));
}
