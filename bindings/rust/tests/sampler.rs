//! Settings, chains and samplers, as a user calls them.

use libsampler::*;

const PIECES: [&str; 6] = ["I", " will", " check. ", "<think>", "</think>", "</s>"];

fn vocab() -> Vocab {
    Vocab::builder().end_tokens(&[5]).pieces(PIECES).unwrap()
}

fn sampler(settings: &str) -> Result<Sampler> {
    let mut sampler = Sampler::new(&Chain::new(&vocab(), &settings.parse()?)?, 7)?;
    sampler.accept_prompt(&[2])?;
    Ok(sampler)
}

fn certain(token: u32) -> [f32; 6] {
    std::array::from_fn(|id| if id as u32 == token { 40.0 } else { 0.0 })
}

fn text_of(deltas: Vec<Delta>) -> String {
    deltas.into_iter().map(|delta| delta.text).collect()
}

fn draw(sampler: &mut Sampler, count: usize) -> Vec<u32> {
    let row = [0.0, 0.0, 0.0, 0.0, 0.0, f32::NEG_INFINITY];
    (0..count)
        .map(|_| sampler.next(&row).unwrap().token)
        .collect()
}

fn assert_error<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

/// tests/packages/golden.c describes the file and the rows.
#[test]
fn draws_the_golden_tokens() -> Result<()> {
    let noise = (0..1000u32).map(|id| ((id * id * 31 + id * 7919) % 4093) as u16);
    let floats: Vec<_> = noise.clone().map(|n| f32::from(n) / 256.0).collect();
    let halves: Vec<_> = noise.clone().map(|n| 0x3C00 + n).collect();
    let brains: Vec<_> = noise.map(|n| 0x3F80 + n / 8).collect();
    let vocab = Vocab::builder().ids_only(1000)?;
    for line in include_str!("../../../tests/packages/golden.txt").lines() {
        let fields: Vec<_> = line.split(" | ").collect();
        let row = match fields[0] {
            "f16" => Row::f16(&halves),
            "bf16" => Row::bf16(&brains),
            _ => Row::f32(&floats),
        };
        let mut sampler = Sampler::new(&Chain::new(&vocab, &fields[1].parse()?)?, 42)?;
        sampler.accept_prompt(&[1, 2, 3])?;
        for token in fields[2].split(' ') {
            assert_eq!(sampler.next(row)?.token.to_string(), token, "{line}");
        }
    }
    self_test()
}

#[test]
fn owners_cross_threads_and_outlive_what_they_were_made_from() -> Result<()> {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Vocab, Settings, Chain, Sampler, TextDetector, Row, Error)>();

    let chain = Chain::new(&vocab(), &Settings::new())?;
    let threads = [chain.clone(), chain]
        .map(|chain| std::thread::spawn(move || draw(&mut Sampler::new(&chain, 7).unwrap(), 50)));
    let expected = draw(&mut sampler("")?, 50);
    for thread in threads {
        assert_eq!(thread.join().unwrap(), expected);
    }
    Ok(())
}

#[test]
fn bad_input_is_an_error_that_changes_nothing() -> Result<()> {
    assert_error(sampler("top_p=2"), ErrorKind::Setting, "top_p");
    assert_error(
        Settings::new().set("top_k\0x", 1),
        ErrorKind::Setting,
        "NUL",
    );
    assert_error(
        Vocab::builder().end_tokens(&[9]).ids_only(4),
        ErrorKind::Token,
        "9",
    );
    assert_error(
        Sampler::restore(&vocab(), b"nonsense"),
        ErrorKind::Snapshot,
        "snapshot",
    );

    let mut sampler = sampler("")?;
    assert_error(sampler.next(&[0.0; 5]), ErrorKind::Argument, "5");
    assert_error(sampler.next(&[f32::NAN; 6]), ErrorKind::Nan, "NaN");
    assert_error(
        sampler.next(Row::f32(&[0.0; 6]).with_mask(&[0])),
        ErrorKind::NoCandidates,
        "",
    );
    assert_error(sampler.accept(u32::MAX), ErrorKind::Token, "");
    assert_error(sampler.speculate(&[0], &[]), ErrorKind::Argument, "2 rows");
    assert_error(sampler.rewind(2), ErrorKind::Argument, "2");
    assert_eq!(sampler.history(), [2]);
    Ok(())
}

#[test]
fn setters_reach_the_chain() -> Result<()> {
    let mut settings = Settings::new();
    settings
        .set("topP", 0.95f32)?
        .set_ids("stop_token_ids", &[3])?;
    settings
        .add_string("stop", "will ch")?
        .add_bias(4, f64::NEG_INFINITY)?;
    let chain = Chain::new(&vocab(), &settings.clone())?;
    assert!(chain.to_string().contains("top_p = 0.95 "), "{chain}");

    let mut sampler = Sampler::new(&chain, 0)?;
    assert_ne!(sampler.sample(&certain(4))?, 4);
    assert_eq!(sampler.next(&certain(3))?.finish, Some(Finish::EndToken));
    sampler.reset(0)?;
    (0..3).try_for_each(|token| sampler.accept(token))?;
    assert_eq!(text_of(sampler.take_text()?), "I ");
    assert_eq!(sampler.finish(), Some(Finish::StopString));
    Ok(())
}

#[cfg(feature = "serde_json")]
#[test]
fn a_request_body_is_read_with_its_warnings() -> Result<()> {
    let body = serde_json::json!({
        "messages": [{"role": "user", "content": "hi"}], "temprature": 0.5, "min_p": 0.25,
        "seed": u64::MAX - 1, "logit_bias": {"3": false}, "options": {"top_k": 2}, "top_a\0": 7,
    });
    let request = Settings::from_json(&body)?;
    let chain = Chain::from_layers(
        &vocab(),
        Layers {
            request: Some(&request),
            ..Layers::default()
        },
    )?;
    assert!(chain
        .warnings()
        .any(|warning| warning.contains("temprature")));
    for value in [
        "top_k = 2",
        "min_p = 0.25",
        "18446744073709551614",
        "logit_bias",
    ] {
        assert!(chain.to_string().contains(value), "{chain}");
    }
    assert_error(
        Settings::from_json(&serde_json::json!([])),
        ErrorKind::Setting,
        "object",
    );
    Ok(())
}

#[test]
fn a_tokenizers_character_comes_whole() -> Result<()> {
    let json = include_str!("../../../tests/packages/tokenizer.json");
    let vocab = Vocab::builder()
        .end_tokens(&[3])
        .tokenizer_json(json, None)?;
    let mut sampler = Sampler::new(&Chain::new(&vocab, &Settings::new())?, 0)?;
    let texts = [0, 1, 2, 3].map(|token| text_of(sampler.next(&certain(token)).unwrap().deltas));
    assert_eq!(texts, ["Hi", " caf", "é", ""]);
    assert_eq!(
        (vocab.size(), sampler.finish()),
        (4, Some(Finish::EndToken))
    );
    Ok(())
}

#[test]
fn deltas_name_their_span() -> Result<()> {
    let mut sampler = sampler("reasoning_start=<think> reasoning_end=</think>")?;
    let deltas = [3, 0, 4, 1]
        .into_iter()
        .flat_map(|token| sampler.next(&certain(token)).unwrap().deltas);
    let seen: Vec<_> = deltas.map(|delta| (delta.span, delta.text)).collect();
    assert_eq!(
        seen,
        [
            (Span::Reasoning, "I".into()),
            (Span::Answer, " will".into())
        ]
    );
    sampler.cut()?;
    assert_eq!(
        sampler.finish().map(|finish| finish.name(Wire::OpenAi)),
        Some("length")
    );
    Ok(())
}

#[test]
fn rewinds_clones_and_snapshots_draw_the_same() -> Result<()> {
    let mut sampler = sampler("repetition_penalty=1.3")?;
    draw(&mut sampler, 5);
    let (mut clone, mut reseeded, snapshot) =
        (sampler.clone(), sampler.clone(), sampler.snapshot()?);
    let expected = draw(&mut sampler, 20);
    sampler.rewind(20)?;
    reseeded.reseed(8)?;
    assert_eq!(draw(&mut sampler, 20), expected);
    assert_eq!(draw(&mut clone, 20), expected);
    assert_eq!(
        draw(&mut Sampler::restore(&vocab(), &snapshot)?, 20),
        expected
    );
    assert_ne!(draw(&mut reseeded, 20), expected);
    Ok(())
}

#[test]
fn an_escape_takes_its_repeats_back() -> Result<()> {
    let mut sampler = sampler("loop_detection=on loop_action=escape")?;
    (0..12).try_for_each(|index| sampler.accept(index % 3))?;
    let found = sampler.loops().next().unwrap();
    assert_eq!(
        (found.start, found.period, found.count, found.found_at),
        (0, 3, 4, 12)
    );
    let taken = sampler.rewind_loop()?;
    assert!(taken > 0 && sampler.output().len() == 12 - taken);
    Ok(())
}

#[test]
fn drafts_give_the_same_tokens_in_fewer_passes() -> Result<()> {
    let mut sampler = sampler("draft_cost=0.05 max_tokens=60")?;
    let mut passes = 0;
    while sampler.finish().is_none() {
        let draft = sampler.propose(8, None)?;
        let inputs = sampler.history().last().into_iter().chain(&draft);
        let logits: Vec<_> = inputs.map(|token| certain((token + 1) % 3)).collect();
        sampler.speculate(&draft, &logits.iter().map(Row::from).collect::<Vec<_>>())?;
        passes += 1;
    }
    assert_eq!(text_of(sampler.take_text()?), "I will check. ".repeat(20));
    assert!(passes < 30, "{passes}");
    Ok(())
}
