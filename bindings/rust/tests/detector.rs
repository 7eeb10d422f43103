//! The text detector, as a user calls it.

use libsampler::*;

const LINE: &str = "Je vérifie encore une fois.\n";

/// Feeds 40 lines a byte at a time, and returns what was shown.
fn reply_to(prompt: &str, on_loop: OnLoop) -> Result<(String, TextDetector)> {
    let mut original = TextDetector::new(DetectorOptions {
        on_loop,
        ..Default::default()
    })?;
    original.add_message(Role::User, [(Span::Answer, prompt)])?;
    let mut detector = original.clone();
    let mut deltas = Vec::new();
    for byte in LINE.repeat(40).bytes() {
        deltas.extend(detector.feed(Span::Answer, [byte])?);
    }
    deltas.extend(detector.finish(false)?);
    Ok((
        deltas.into_iter().map(|delta| delta.text).collect(),
        detector,
    ))
}

#[test]
fn a_loop_is_stopped_and_its_repeats_hidden() -> Result<()> {
    let (shown, detector) = reply_to("Is the shop open?", OnLoop::Hide)?;
    let found = detector.stopped().unwrap();
    assert_eq!((found.kind, found.period), (LoopKind::Repeat, LINE.len()));
    assert!(
        shown.starts_with(LINE.trim_end()) && shown.len() <= 3 * LINE.len(),
        "{shown}"
    );
    Ok(())
}

#[test]
fn a_report_stops_nothing() -> Result<()> {
    let (shown, detector) = reply_to("Is the shop open?", OnLoop::Report)?;
    assert_eq!((shown, detector.stopped()), (LINE.repeat(40), None));
    assert!(detector.loops().count() > 0);
    Ok(())
}

#[test]
fn repeats_that_were_asked_for_are_shown() -> Result<()> {
    let (shown, detector) = reply_to(&format!("Write this 40 times: {LINE}"), OnLoop::Hide)?;
    assert_eq!((shown, detector.stopped()), (LINE.repeat(40), None));
    Ok(())
}

#[test]
fn an_agent_that_learns_nothing_is_stuck() -> Result<()> {
    let mut detector = TextDetector::new(DetectorOptions {
        find_stuck: true,
        ..Default::default()
    })?;
    detector.add_message(Role::User, [(Span::Answer, "Fix the build.")])?;
    assert_eq!((detector.is_stuck(), detector.stuck_at()), (false, None));
    for _ in 0..20 {
        let call = ["shell", r#"{"command": "make all"}"#];
        detector.add_message(Role::Assistant, call.map(|text| (Span::ToolCall, text)))?;
        detector.add_message(
            Role::Tool,
            [(Span::Answer, "make: no rule to make target all")],
        )?;
    }
    assert!(detector.is_stuck() && detector.stuck_at() > Some(2));
    Ok(())
}
