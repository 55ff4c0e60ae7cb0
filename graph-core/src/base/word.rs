//! Values as the 32 bits that columns hold.

/// A kind of value that is held in 32 bits. A bool is 0 or all ones.
pub trait Word: Copy {
    fn from_word(word: u32) -> Self;
    fn word(self) -> u32;
}

macro_rules! words {
    ($($ty:ty: |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn from_word($word: u32) -> Self {
                $from
            }
            #[inline(always)]
            fn word(self) -> u32 {
                let $value = self;
                $to
            }
        }
    )*};
}

words! {
    u32: |word| word, |value| value;
    i32: |word| word as i32, |value| value as u32;
    f32: |word| f32::from_bits(word), |value| value.to_bits();
    bool: |word| word != 0, |value| u32::from(value).wrapping_neg();
}
