//! Copies between host arrays and device arrays.

use kilnblas::{Batch, Complex32, Context, DeviceArray, Error, Matrix};
use ndarray::{Array2, arr0, s};

use crate::arrays::Scattered;

#[test]
fn any_view_goes_to_the_device_and_back() -> Result<(), Error> {
    let context = Context::shared()?;
    let mut random = fastrand::Rng::with_seed(6);
    for shape in [[2, 3, 4], [1, 1, 1], [2, 0, 3], [3, 40, 1], [2, 300, 500]].repeat(4) {
        let mut from = Scattered::<Complex32>::new(&mut random, shape);
        let from = from.view_mut();
        let batch = Batch::from_ndarray(context, &from)?;
        assert!(batch.to_vec()?.iter().eq(from.iter()));
        assert!(batch.to_ndarray()? == from);

        let expected = from.slice(s![.., ..;-2, ..]).permuted_axes([0, 2, 1]).mapv(|z| z.conj());
        let mut to = Scattered::<Complex32>::new(&mut random, expected.dim().into());
        batch.view().step(1, -2)?.t().conj().copy_to_ndarray(&mut to.view_mut())?;
        assert!(to.view_mut() == expected && to.gaps_are_untouched());
    }
    Ok(())
}

#[test]
fn any_strides_are_read_right() -> Result<(), Error> {
    const LENGTH: usize = 200_000;
    let values: Vec<f32> = (0..LENGTH).map(|index| index as f32).collect();
    let whole = DeviceArray::from_slice(Context::shared()?, [LENGTH], &values)?;
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let shape = [(); 4].map(|()| random.usize(1..7));
        let strides = [(); 4].map(|()| random.isize(-9..10) * 10_isize.pow(random.u32(..4)));
        let reaches = [0, 1, 2, 3].map(|axis| (shape[axis] as isize - 1) * strides[axis]);
        let lowest = reaches.iter().map(|reach| -reach.min(&0)).sum::<isize>() as usize;
        let highest =
            LENGTH - 1 - reaches.iter().map(|reach| reach.max(&0)).sum::<isize>() as usize;
        let offset = [lowest, highest, random.usize(lowest..=highest)][random.usize(..3)];
        let expected = ndarray::Array4::from_shape_fn(shape, |index| {
            let steps = <[usize; 4]>::from(index).into_iter().zip(strides);
            (offset as isize + steps.map(|(at, stride)| at as isize * stride).sum::<isize>()) as f32
        });
        assert!(whole.strided(offset, shape, strides)?.to_vec()?.iter().eq(&expected));
        let ([_, shape @ ..], [_, strides @ ..]) = (shape, strides);
        let first = whole.strided(offset, shape, strides)?.to_ndarray()?;
        assert_eq!(first, expected.slice(s![0, .., .., ..]), "{offset} {strides:?}");
    }
    Ok(())
}

#[test]
fn numbers_and_broadcasts_convert() -> Result<(), Error> {
    let number = DeviceArray::from_ndarray(Context::shared()?, &arr0(5.0_f32))?;
    assert_eq!(number.to_ndarray()?, arr0(5.0));
    assert_eq!(number.view().broadcast([2, 3])?.to_ndarray()?, Array2::from_elem((2, 3), 5.0));
    Ok(())
}

#[test]
fn shapes_must_agree() -> Result<(), Error> {
    let mut matrix = Matrix::<f32>::zeros(Context::shared()?, [2, 3])?;
    let mut host = Array2::ones((3, 2));
    for result in [matrix.copy_from_ndarray(&host), matrix.view().copy_to_ndarray(&mut host)] {
        assert!(result.unwrap_err().to_string().contains("[3, 2]"));
    }
    assert_eq!((matrix.to_vec()?, host.sum()), (vec![0.0; 6], 6.0));
    Ok(())
}

#[test]
fn integers_go_to_the_device_and_back() -> Result<(), Error> {
    let context = Context::shared()?;
    let a = Array2::from_shape_fn((300, 70), |(row, column)| (row * 7 + column * 13) as i8);
    let weights = Array2::from_shape_fn((70, 900), |(row, column)| (row * 5 + column) as i8);
    let left = Matrix::from_ndarray(context, &a)?;
    let right = Matrix::from_ndarray(context, &weights.t())?;
    assert_eq!(right.t().to_ndarray()?, weights);

    let mut sums = Matrix::<i32>::zeros(context, [300, 900])?;
    context.gemm_i8(&left, right.t(), &mut sums)?;
    let expected = a.mapv(i32::from).dot(&weights.mapv(i32::from));
    assert_eq!(sums.to_ndarray()?, expected);
    assert_eq!(sums.view().step(1, -7)?.t().to_ndarray()?, expected.slice(s![.., ..;-7]).t());
    Ok(())
}
