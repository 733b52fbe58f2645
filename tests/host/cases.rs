//! Inputs that other libraries got wrong.

use kilnblas::{Complex32, Complex64, GemmCl, bf16, f16};
use ndarray::{Array1, Array2, Array3, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, array, s};

use crate::arrays::{Number, bounded, contexts, integers, reference};
use crate::optional::check_or_refusal;

fn special_values_stay_where_they_belong<T: Number<Scalar: Number>>() {
    let filled = |shape: (usize, usize), value| Array2::from_elem(shape, T::real(value));
    let [zero, one, two] = [0.0, 1.0, 2.0].map(T::Scalar::real);
    for (context, n) in contexts().into_iter().flat_map(|context| [(context, 2), (context, 65)]) {
        let (ones, nan) = (filled((n, n), 1.0), filled((n, n), f64::NAN));
        let (mut c, mut y) = (nan.clone(), nan.row(0).to_owned());
        ones.gemm_cl_into_on(context, one, &ones, zero, &mut c).unwrap();
        ones.gemv_cl_into_on(context, one, &ones.row(0), zero, &mut y).unwrap();
        assert!(c.iter().chain(&y).all(|&value| value == T::real(n as f64)), "beta = 0");

        let mut c = ones.clone();
        nan.gemm_cl_into_on(context, zero, &nan, two, &mut c).unwrap();
        assert_eq!(c, filled((n, n), 2.0), "alpha = 0");

        let (tall, wide) = (filled((n, 0), 1.0), filled((0, n), 1.0));
        tall.gemm_cl_into_on(context, one, &wide, two, &mut c).unwrap();
        assert_eq!(c, filled((n, n), 4.0), "k = 0");
        assert_eq!(tall.gemm_cl_on(context, &wide).unwrap(), filled((n, n), 0.0));
        assert_eq!(wide.gemm_cl_on(context, &ones).unwrap().dim(), (0, n));

        let mut a = ones.clone();
        a[[n - 1, n - 1]] = T::real(f64::INFINITY);
        for ((row, _), value) in a.gemm_cl_on(context, &ones).unwrap().indexed_iter() {
            assert_eq!(value.wide().is_finite(), row < n - 1, "one infinity");
        }
    }
}

fn unusual_views_are_followed<T: Number<Scalar: Number>>() {
    let numbers = |values: Array2<f64>| values.mapv(T::real);
    let (a, b) = (numbers(array![[1., 2.], [3., 4.]]), numbers(array![[5., 6.], [7., 8.]]));
    let reversed = a.slice(s![..;-1, ..]).gemm_cl(&b).unwrap();
    assert_eq!(reversed, numbers(array![[43., 50.], [19., 22.]]));
    let two = array![T::real(2.0)];
    assert_eq!(a.gemv_cl(&two.broadcast(2).unwrap()).unwrap(), array![6., 14.].mapv(T::real));
    let column = numbers(array![[1.], [2.]]);
    assert_eq!(column.t().gemv_cl(&a.row(0)).unwrap(), array![T::real(5.0)]);

    let shape = (2, 2).strides((3, 1));
    let placed = |offset: usize, values: &Array2<T>| {
        let mut memory = vec![T::real(f64::NAN); 20];
        ArrayViewMut2::from_shape(shape, &mut memory[offset..]).unwrap().assign(values);
        memory
    };
    let (a, b, mut c) = (placed(1, &a), placed(7, &b), placed(13, &b));
    let view = |memory| ArrayView2::from_shape(shape, memory).unwrap();
    let mut output = ArrayViewMut2::from_shape(shape, &mut c[13..]).unwrap();
    let [one, zero] = [1.0, 0.0].map(T::Scalar::real);
    view(&a[1..]).gemm_cl_into(one, &view(&b[7..]), zero, &mut output).unwrap();
    let expected = placed(13, &numbers(array![[19., 22.], [43., 50.]]));
    assert_eq!(bytemuck::cast_slice::<T, u8>(&c), bytemuck::cast_slice::<T, u8>(&expected));
}

macro_rules! for_every_type {
    ($test:ident) => {
        $test::<f16>();
        $test::<bf16>();
        $test::<f32>();
        check_or_refusal::<f64>($test::<f64>);
        $test::<Complex32>();
        check_or_refusal::<Complex64>($test::<Complex64>);
    };
}

#[test]
fn special_values() {
    for_every_type!(special_values_stay_where_they_belong);
}

#[test]
fn unusual_views() {
    for_every_type!(unusual_views_are_followed);
}

#[test]
fn halves_are_summed_in_single_precision_across_tiles() {
    let ones = Array2::from_elem((1, 4096), f16::ONE);
    let mut large = Array2::from_elem((1, 4096), f16::ZERO);
    for (at, value) in [(0, 60000.0), (1, 60000.0), (4095, -60000.0)] {
        large[[0, at]] = f16::from_f32(value);
    }
    for context in contexts() {
        assert_eq!(ones.gemv_cl_on(context, &ones.row(0)).unwrap()[0].to_f32(), 4096.0);
        assert_eq!(large.gemv_cl_on(context, &ones.row(0)).unwrap()[0].to_f32(), 60000.0);
    }
}

#[test]
fn strides_past_four_gibibytes_are_right() {
    const FAR: usize = (1 << 30) + 5;
    // Pages that are never touched take no memory.
    let mut memory = vec![0.0_f32; FAR + 2];
    let mut a = ArrayViewMut2::from_shape((2, 2).strides((FAR, 1)), &mut memory).unwrap();
    a.assign(&array![[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(a.gemv_cl(&Array1::ones(2)).unwrap(), array![3.0, 7.0]);
}

#[test]
fn a_long_gram_matrix_needs_little_memory() {
    let x = integers::<f32>(&mut fastrand::Rng::with_seed(5), [1, 12, 100_000]);
    let (x_t, zeros) = (x.view().permuted_axes([0, 2, 1]), Array3::<f32>::zeros((1, 12, 12)));
    let expected = reference(1.0.into(), x.view(), x_t, 0.0.into(), zeros.view());
    let x = x.index_axis(Axis(0), 0);
    let gram = x.gemm_cl_on(&bounded(256 << 10), &x.t()).unwrap();
    assert_eq!(gram.insert_axis(Axis(0)), expected);
}
