//! Every type, storage and kind of view, in place and in tiles.

use kilnblas::{Complex32, Complex64, Error, GemmCl, HostGemm, OutputOf, bf16, f16};
use ndarray::{Array1, Array2, Array3, ArrayD, ArrayRef2, Axis, CowArray, array, s};

use crate::arrays::{Number, Scattered, bounded, contexts, integers, reference};
use crate::optional::{check_or_refusal, refused_for_f64};

fn random_views_agree<T: Number<Scalar: Number>, C: Number + OutputOf<T>>(rounds: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..rounds {
        let mut length = || [0, 1, 1, 2, 7, 24, 33, 33, 70, 70][random.usize(..10)];
        let ([m, n, k], batch) = ([length(), length(), length()], 1 + round % 3);
        let mut count = || if random.bool() { 1 } else { batch };
        let (a_shape, b_shape) = ([count(), m, k], [count(), k, n]);
        let mut a = Scattered::<T>::new(&mut random, a_shape);
        let mut b = Scattered::<T>::new(&mut random, b_shape);
        let (a, b) = (a.view_mut(), b.view_mut());
        let alpha = T::Scalar::of(Complex64::new(2.0, -1.0));
        let beta = T::Scalar::real([0.0, -3.0][round % 2]);
        let conjugated =
            if round % 4 == 0 { b.mapv(|x| T::of(x.wide().conj())) } else { b.to_owned() };
        for context in contexts() {
            let mut c = Scattered::<C>::new(&mut random, [batch, m, n]);
            let expected = reference(
                alpha.wide(),
                a.view(),
                conjugated.view(),
                beta.wide(),
                c.view_mut().view(),
            );
            let product = HostGemm::new(&a, &b).alpha(alpha).beta(beta);
            let product = if round % 4 == 0 { product.conj_b() } else { product };
            product.run(context, &mut c.view_mut()).unwrap();
            assert!(c.view_mut() == expected, "round {round}: {batch} of {m}x{n}x{k}");
            assert!(c.gaps_are_untouched(), "round {round}");
        }
    }
}

#[test]
fn real_views() {
    random_views_agree::<f32, f32>(120);
    check_or_refusal::<f64>(|| random_views_agree::<f64, f64>(20));
}

#[test]
fn complex_views() {
    random_views_agree::<Complex32, Complex32>(20);
    check_or_refusal::<Complex64>(|| random_views_agree::<Complex64, Complex64>(20));
}

#[test]
fn half_views() {
    random_views_agree::<f16, f16>(20);
    random_views_agree::<f16, f32>(10);
    random_views_agree::<bf16, bf16>(20);
}

#[test]
fn every_storage_has_the_methods() -> Result<(), Error> {
    fn square(a: &ArrayRef2<f32>) -> Result<Array2<f32>, Error> {
        a.gemm_cl(a)
    }
    let a = array![[1.0, 2.0], [3.0, 4.0]];
    let expected = array![[7.0, 10.0], [15.0, 22.0]];
    assert_eq!(square(&a)?, expected);
    assert_eq!(a.to_shared().gemm_cl(&CowArray::from(&a))?, expected);
    assert_eq!(a.view().into_dyn().gemm_cl(&a)?, expected.clone().into_dyn());
    assert_eq!(a.view().into_dyn().gemv_cl(&a.row(0).into_dyn())?, array![5.0, 11.0].into_dyn());

    let mut shared = a.to_shared();
    let other_owner = shared.clone();
    a.gemm_cl_into(1.0, &a, 0.0, &mut shared)?;
    assert_eq!((shared.to_owned(), other_owner.to_owned()), (expected, a));
    Ok(())
}

#[test]
fn types_are_inferred() -> Result<(), Error> {
    let a = array![[1.0, 2.0], [3.0, 4.0]];
    let product = a.gemm_cl(&a);
    if !kilnblas::Context::shared()?.device().supports(kilnblas::ElementType::F64) {
        refused_for_f64(product);
        return Ok(());
    }
    assert_eq!(product?.to_string(), "[[7, 10],\n [15, 22]]");
    let mut y = Array1::zeros(2);
    a.gemv_cl_into(2.0, &array![1.0, 1.0], 0.0, &mut y)?;
    assert_eq!(y.to_string(), "[6, 14]");
    Ok(())
}

#[test]
fn batches_broadcast() -> Result<(), Error> {
    let mut random = fastrand::Rng::with_seed(2);
    let (a, b) = (integers::<f32>(&mut random, [3, 30, 40]), integers(&mut random, [3, 40, 20]));
    let product = |a: &Array3<f32>, b: &Array3<f32>| {
        let c = Array3::<f32>::zeros((3, a.dim().1, b.dim().2));
        reference(1.0.into(), a.view(), b.view(), 0.0.into(), c.view())
    };
    let first = |batch: &Array3<f32>| batch.slice(s![..1, .., ..]).to_owned();
    for context in contexts() {
        assert_eq!(a.gemm_cl_on(context, &b)?, product(&a, &b));
        assert_eq!(a.gemm_cl_on(context, &b.slice(s![0, .., ..]))?, product(&a, &first(&b)));
        assert_eq!(a.slice(s![0, .., ..]).gemm_cl_on(context, &b)?, product(&first(&a), &b));

        let row = b.slice(s![..1, ..1, ..]);
        let repeated = row.broadcast(b.dim()).unwrap();
        assert_eq!(a.gemm_cl_on(context, &repeated)?, product(&a, &repeated.to_owned()));

        let vectors = product(&a, &b).index_axis_move(Axis(2), 5);
        assert_eq!(a.gemv_cl_on(context, &b.slice(s![.., .., 5]))?, vectors);
        assert_eq!(a.slice(s![..0, .., ..]).gemm_cl_on(context, &first(&b))?.dim(), (0, 30, 20));
    }
    Ok(())
}

#[test]
fn operands_may_interleave_in_one_allocation() {
    let mut random = fastrand::Rng::with_seed(3);
    for context in contexts() {
        let mut whole = integers::<f32>(&mut random, [1, 40, 80]);
        let (a, mut c) = whole.multi_slice_mut((s![.., .., ..;2], s![.., .., 1..;2]));
        let (before, a_t) = (a.to_owned(), a.view().permuted_axes([0, 2, 1]));
        let expected = reference(1.0.into(), a.view(), a_t, 1.0.into(), c.view());
        a.gemm_cl_into_on(context, 1.0, &a_t, 1.0, &mut c).unwrap();
        assert!(c == expected && a == before);
    }
}

#[test]
fn threads_fill_interleaved_columns_of_one_output() {
    let mut random = fastrand::Rng::with_seed(4);
    let a = integers::<f32>(&mut random, [1, 60, 50]).remove_axis(Axis(0));
    let b = integers::<f32>(&mut random, [1, 50, 8]).remove_axis(Axis(0));
    for context in contexts() {
        let mut c = Array2::<f32>::zeros((60, 8));
        std::thread::scope(|scope| {
            for (x, mut y) in b.columns().into_iter().zip(c.columns_mut()) {
                let a = &a;
                scope.spawn(move || {
                    (0..20).for_each(|_| a.gemv_cl_into_on(context, 1.0, &x, 1.0, &mut y).unwrap());
                });
            }
        });
        assert_eq!(c, a.dot(&b) * 20.0);
    }
}

#[test]
fn complex_numbers_need_only_the_alignment_of_their_parts() {
    let parts: Vec<f64> = (0..130).map(|at| f64::from(at % 7)).collect();
    for skip in 0..2 {
        let numbers: &[Complex64] = bytemuck::cast_slice(&parts[skip..skip + 128]);
        let a = ndarray::ArrayView2::from_shape((8, 8), numbers).unwrap();
        match kilnblas::Context::shared().unwrap().device().supports(kilnblas::ElementType::C64) {
            true => assert_eq!(a.gemm_cl(&a).unwrap(), a.dot(&a)),
            false => refused_for_f64(a.gemm_cl(&a)),
        }
    }
}

/// Large enough for several threads, chunks and tiles. The gaps keep it from being lent whole.
#[test]
fn a_large_product_overlaps_its_copies() {
    let a = Array2::from_shape_fn((4200, 9), |(i, l)| ((i + 2 * l) % 5) as f32);
    let wide = Array2::from_shape_fn((9, 2101 * 1024), |(l, j)| ((l + j) % 7) as f32);
    let b = wide.slice(s![.., ..;1024]);
    assert!(a.gemm_cl_on(&bounded(100 << 20), &b).unwrap() == a.dot(&b));
}

#[test]
fn bad_arguments_are_named_and_leave_the_output_alone() {
    let (a, mut c) = (Array2::<f32>::ones((2, 3)), Array2::<f32>::ones((2, 2)));
    let batch = |count| Array3::<f32>::ones((count, 3, 3));
    let scalar = array![1.0_f32];
    let huge = |shape: (usize, usize)| scalar.broadcast(shape).unwrap();
    for (error, words) in [
        (a.gemm_cl(&a).err(), "`b`: a is 2x3, so b needs 3 rows"),
        (a.t().gemm_cl_into(1.0, &a, 0.0, &mut c).err(), "`c`: the product is 3x3"),
        (a.gemv_cl(&Array1::ones(2)).err(), "`x`: it has 2 elements"),
        (a.t().gemv_cl_into(1.0, &a.column(0), 0.0, &mut c.row_mut(0)).err(), "`y`"),
        (batch(2).gemm_cl(&batch(3)).err(), "`b`: it has 3 matrices"),
        (batch(3).gemv_cl(&a).err(), "`x`: it has 2 vectors"),
        (a.gemm_cl(&ArrayD::ones(vec![1, 1, 3, 2])).err(), "`b`: its shape is [1, 1, 3, 2]"),
        (huge((1 << 40, 1)).gemm_cl(&huge((1, 1 << 40))).err(), "too large"),
        (huge((1 << 29, 1)).gemm_cl(&huge((1, 1 << 29))).err(), "host memory"),
        (a.gemm_cl_into_on(&bounded(8), 1.0, &a.t(), 0.0, &mut c).err(), "KILNBLAS_STAGING_LIMIT"),
    ] {
        let message = error.expect(words).to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(c, Array2::<f32>::ones((2, 2)));
}
