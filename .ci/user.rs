//! A user's first program. CI builds it outside the checkout.

use kilnblas::GemmCl;
use ndarray::array;

fn main() -> kilnblas::Result<()> {
    let a = array![[1.0_f32, 2.0], [3.0, 4.0]];
    let c = a.gemm_cl(&array![[5.0, 6.0], [7.0, 8.0]])?;
    assert_eq!(c, array![[19.0, 22.0], [43.0, 50.0]]);
    assert_eq!(a.gemv_cl(&array![2.0, 2.0])?, array![6.0, 14.0]);
    println!("{c}");
    Ok(())
}
