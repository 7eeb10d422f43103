//! A program of its own, so that no other test moves the process's size.
#![cfg(target_os = "linux")]

use libsampler::*;

fn resident_pages() -> usize {
    let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
    statm.split(' ').nth(1).unwrap().parse().unwrap()
}

fn serve(index: u64, shared: &Chain) -> Result<()> {
    let mut sampler = Sampler::new(shared, index)?;
    sampler.next(&[0.0, 1.0])?;
    assert!(sampler.next(&[0.0]).is_err());
    if index.is_multiple_of(10) {
        let vocab = Vocab::builder().pieces(["a", "b"])?;
        Chain::new(&vocab, &"top_k=1".parse::<Settings>()?.clone())?;
        Sampler::restore(&vocab, &sampler.clone().snapshot()?)?;
        TextDetector::new(Default::default())?
            .clone()
            .feed(Span::Answer, "Hello.")?;
    }
    Ok(())
}

#[test]
fn nothing_leaks_over_100_000_samplers() -> Result<()> {
    let chain = Chain::new(&Vocab::builder().pieces(["a", "b"])?, &Settings::new())?;
    (0..1000).try_for_each(|index| serve(index, &chain))?;
    let before = resident_pages();
    (0..100_000).try_for_each(|index| serve(index, &chain))?;
    assert!(resident_pages() < before + 64);
    Ok(())
}
