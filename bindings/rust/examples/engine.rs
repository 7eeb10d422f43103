//! What an inference server needs around its model: a loop policy in which a request overrides the
//! operator, who overrides the model's family; warnings for the client; and a finish reason that
//! tells a loop from a normal end.
//!
//!     LOOP_DETECTION=1,20,8 cargo run --example engine

use libsampler::{Chain, Layers, Result, Sampler, Settings, Vocab, Wire};

struct Engine {
    vocab: Vocab,
    family: &'static str,
    operator: Settings,
}

#[derive(Debug, Default)]
struct Request {
    temperature: Option<f32>,
    max_pattern_size: Option<u32>,
}

#[derive(Default)]
struct Reply {
    text: String,
    finish_reason: &'static str,
    warnings: Vec<String>,
}

impl Engine {
    fn new(family: &'static str, loop_detection: Option<&str>) -> Result<Self> {
        let vocab = Vocab::builder()
            .end_tokens(&[3])
            .pieces(["I", " will", " check. ", "</s>"])?;
        let mut operator: Settings = "max_tokens=300".parse()?;
        if let Some(flag) = loop_detection {
            // A malformed flag becomes a warning, and the family's policy holds.
            operator.set("loop_detection", flag)?;
        }
        Ok(Self {
            vocab,
            family,
            operator,
        })
    }

    fn serve(&self, request: &Request, seed: u64) -> Result<Reply> {
        // A field that the client left out stays absent, which is not the same as 0.
        let mut settings = Settings::new();
        if let Some(temperature) = request.temperature {
            settings.set("temperature", temperature)?;
        }
        if let Some(size) = request.max_pattern_size {
            settings.set("max_pattern_size", size)?;
        }
        let layers = Layers {
            family: Some(self.family),
            operator: Some(&self.operator),
            request: Some(&settings),
            ..Layers::default()
        };
        let chain = Chain::from_layers(&self.vocab, layers)?;
        let mut sampler = Sampler::new(&chain, seed)?;
        sampler.accept_prompt(&[2])?;

        let mut reply = Reply::default();
        reply.warnings.extend(chain.warnings().map(String::from));
        loop {
            let step = sampler.next(&looping_model(sampler.history()))?;
            reply
                .text
                .extend(step.deltas.into_iter().map(|delta| delta.text));
            if let Some(finish) = step.finish {
                reply.finish_reason = finish.name(Wire::Vllm);
                return Ok(reply);
            }
        }
    }
}

/// Stands in for a model that says "I will check." for ever.
fn looping_model(history: &[u32]) -> [f32; 4] {
    let mut logits = [0.0; 4];
    logits[history.last().map_or(0, |token| (token + 1) % 3) as usize] = 30.0;
    logits
}

fn main() -> Result<()> {
    let engine = Engine::new("gemma4", std::env::var("LOOP_DETECTION").ok().as_deref())?;
    let requests = [
        Request::default(),
        Request {
            max_pattern_size: Some(0),
            ..Request::default()
        },
        Request {
            temperature: Some(-1.0),
            ..Request::default()
        },
    ];
    for (seed, request) in (0..).zip(&requests) {
        println!("{request:?}");
        match engine.serve(request, seed) {
            Ok(reply) => {
                println!(
                    "  finish_reason: {}, after {} bytes",
                    reply.finish_reason,
                    reply.text.len()
                );
                reply
                    .warnings
                    .iter()
                    .for_each(|warning| println!("  warning: {warning}"));
            }
            Err(error) => println!("  400 Bad Request: {error}"),
        }
    }
    Ok(())
}

#[test]
fn a_request_overrides_the_operator_who_overrides_the_family() -> Result<()> {
    let finish = |family, flag, max_pattern_size| -> Result<_> {
        let request = Request {
            max_pattern_size,
            ..Request::default()
        };
        let reply = Engine::new(family, flag)?.serve(&request, 0)?;
        Ok((reply.finish_reason, reply.warnings.len()))
    };
    assert_eq!(finish("llama", None, None)?, ("length", 0));
    assert_eq!(finish("gemma4", None, None)?, ("repetition", 0));
    assert_eq!(finish("gemma4", Some("off"), None)?, ("length", 0));
    assert_eq!(finish("gemma4", Some("1,2,oops"), None)?, ("repetition", 1));
    assert_eq!(finish("llama", Some("on"), None)?, ("repetition", 0));
    assert_eq!(finish("llama", Some("on"), Some(0))?, ("length", 0));
    Ok(())
}
