// Runs Graphviz, which can take seconds, away from the page. It answers with a `Layout` of core/views.

import { instance } from "@viz-js/viz";

export type LayoutAnswer = { layout: string } | { problem: string };

/** The parts of Graphviz's `json0` output that are used. Its y grows upward. */
interface Output {
  bb: string;
  objects?: { name: string; pos?: string; bb?: string }[];
}

const graphviz = instance();

function numbers(list: string): [number, number, number, number] {
  const [first = 0, second = 0, third = 0, fourth = 0] = list.split(",").map(Number);
  return [first, second, third, fourth];
}

function toLayout({ bb, objects = [] }: Output): object {
  const [, , width, height] = numbers(bb);
  const slots: object[] = [];
  const groups: object[] = [];
  for (const object of objects) {
    const index = Number(/\d+/.exec(object.name)?.[0]);
    if (object.pos) {
      const [x, y] = numbers(object.pos);
      slots[index] = { x, y: height - y };
    } else if (object.bb) {
      const [left, bottom, right, top] = numbers(object.bb);
      groups[index] = { x: left, y: height - top, width: right - left, height: top - bottom };
    }
  }
  return { size: { x: width, y: height }, slots, groups };
}

async function answer(dot: string): Promise<LayoutAnswer> {
  try {
    const output = (await graphviz).renderJSON(dot, { format: "json0" }) as Output;
    return { layout: JSON.stringify(toLayout(output)) };
  } catch (error) {
    return { problem: `Graphviz failed: ${String(error)}` };
  }
}

self.onmessage = async ({ data }: MessageEvent<string>): Promise<void> => self.postMessage(await answer(data));
