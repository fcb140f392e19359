//! Runs a loop over bytes on the widest vectors that the processor has. The portable way is the safe
//! twin, to which a test compares AVX2.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// How many bytes are looked at together.
pub const STEP: usize = 64;

/// A loop that is compiled once for each width, so its `run` must be inlined always.
pub trait Kernel {
    type Output;

    /// `equal` gives a bit for each byte of a step that has the given value.
    fn run(self, equal: impl Fn(&[u8; STEP], u8) -> u64) -> Self::Output;
}

#[inline]
pub fn widest<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the feature was just checked.
        return unsafe { avx2(kernel) };
    }
    portable(kernel)
}

/// What `kernel` gives on each width that the processor has, the portable one first.
#[cfg(test)]
pub fn each_width<K: Kernel + Copy>(kernel: K) -> Vec<K::Output> {
    let outputs = std::iter::once(portable(kernel));
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the feature is checked first.
    let outputs = outputs.chain(is_x86_feature_detected!("avx2").then(|| unsafe { avx2(kernel) }));
    outputs.collect()
}

fn portable<K: Kernel>(kernel: K) -> K::Output {
    const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    kernel.run(|bytes, wanted| {
        bytes.as_chunks().0.iter().rev().fold(0, |bits, word| {
            // Set the top bit of each byte that is equal, and move those bits together.
            let apart = u64::from_le_bytes(*word) ^ u64::from_le_bytes([wanted; 8]);
            let tops = !(((apart & LOW) + LOW) | apart | LOW);
            bits << 8 | tops.wrapping_mul(0x0002_0408_1020_4081) >> 56
        })
    })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn avx2<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(|bytes, wanted| {
        let half = |at: usize| {
            // SAFETY: 32 bytes follow `at`.
            let bytes = unsafe { _mm256_loadu_si256(bytes.as_ptr().add(at).cast()) };
            let equal = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted.cast_signed()));
            u64::from(_mm256_movemask_epi8(equal).cast_unsigned()) << at
        };
        half(0) | half(STEP / 2)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy)]
    struct Equal([u8; STEP], u8);

    impl Kernel for Equal {
        type Output = u64;

        fn run(self, equal: impl Fn(&[u8; STEP], u8) -> u64) -> u64 {
            equal(&self.0, self.1)
        }
    }

    #[test]
    fn every_width_finds_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(6);
        for wanted in 0..=u8::MAX {
            let bytes = [(); STEP].map(|()| wanted ^ random.choice([0, 0, 1, 0x80, 0xff]).unwrap());
            let expected: u64 = (0..STEP).filter(|at| bytes[*at] == wanted).map(|at| 1 << at).sum();
            assert!(each_width(Equal(bytes, wanted)).iter().all(|bits| *bits == expected));
        }
    }
}
