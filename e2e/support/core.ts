// The WebAssembly core in its worker, asked directly and with no page around it.

import type { JSHandle, Page } from "@playwright/test";

export interface Input {
  ir: string;
  passes: string;
}

export interface Overview {
  functions: { name: string }[];
  steps: { name: string }[];
}

/** The groups of core/views/src/protocol.rs that tests ask, each with its queries. */
type Query = ["Overview", "Overview"] | ["Why", "Decisions"] | ["Export", "Export"] | ["Assembly", "File"];

export interface Reply<Answer> {
  answer?: Answer;
  problem?: string;
  /** From posting the question to receiving the answer. */
  milliseconds: number;
}

export class Core {
  private constructor(private readonly worker: JSHandle<Worker>) {}

  /** The worker called "tools" can also run and compile. */
  static async start(page: Page, name: "core" | "tools" = "core"): Promise<Core> {
    const body = '<!doctype html><link rel="icon" href="data:,">';
    await page.route("**/blank.html", (route) => route.fulfill({ contentType: "text/html", body }));
    await page.goto("blank.html");
    return new Core(await page.evaluateHandle((name) => new Worker("assets/worker.js", { type: "module", name }), name));
  }

  /** Without an input, the question is about the last one. */
  async ask<Answer>([group, name]: Query, query: object, input?: Input): Promise<Reply<Answer>> {
    const message = [JSON.stringify({ input: input && { ...input, ir: "" }, request: { [group]: { [name]: query } } }), input?.ir ?? ""];
    const [json, milliseconds] = await this.worker.evaluate(
      (worker, [json, ir]) =>
        new Promise<[string, number]>((resolve) => {
          const start = performance.now();
          worker.onmessage = ({ data }: MessageEvent<string>): void => {
            if (!data.startsWith('{"Working"')) resolve([data, performance.now() - start]);
          };
          worker.postMessage([json, new TextEncoder().encode(ir)]);
        }),
      message,
    );
    const report = JSON.parse(json);
    if (report.Crashed) throw new Error(`the core crashed: ${report.Crashed}`);
    return { answer: report.Answer.Ok?.[group][name], problem: report.Answer.Err?.message, milliseconds };
  }

  /** Runs a pipeline, recording its reasons. */
  async run(input: Input): Promise<Overview & { milliseconds: number }> {
    const { answer, problem, milliseconds } = await this.ask<Overview>(["Overview", "Overview"], {}, input);
    if (!answer) throw new Error(problem);
    return { ...answer, milliseconds };
  }
}
