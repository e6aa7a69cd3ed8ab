// Works in a method, for a number of steps that takes some tenths of a second.
mod shapes {
    pub struct Grid(pub u64);

    impl Grid {
        #[inline(never)]
        pub fn fill(&mut self) {
            for _ in 0..200_000_000u32 {
                let next = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
                unsafe { std::ptr::write_volatile(&mut self.0, next ^ next >> 29) };
            }
        }
    }
}

fn main() {
    shapes::Grid(1).fill();
}
