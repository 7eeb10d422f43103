/** examples/recorded/recording.json, which bundle.js makes into a module. */
declare module "recording" {
  const recording: {
    model: string;
    vocab_size: number;
    rows: { prompt: string; prompt_ids: number[] }[];
    loop: { prompt: string; output_ids: number[] };
    pieces: Record<number, string>;
    /** The rows' float16 logits, in base64. */
    logits: string;
  };
  export default recording;
}
