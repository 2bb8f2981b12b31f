import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** A file of e2e/inputs. */
export function input(name: string): string {
  return readFileSync(new URL(`../inputs/${name}`, import.meta.url), "utf8");
}

/** The unoptimized IR of a program in e2e/inputs/real. */
export function compiled(name: string): string {
  return gunzipSync(readFileSync(new URL(`../inputs/real/${name}.ll.gz`, import.meta.url))).toString();
}

/** A counted loop of one block around `body`, which has `%i`. */
export function loop(name: string, parameters: string, body: string): string {
  return `define void @${name}(${parameters}, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
${body}
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
`;
}

/** A loop with a multiplication that licm hoists. */
export function hoistable(name = "f"): string {
  const body = `  %square = mul i64 %k, %k
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 %square, ptr %p`;
  return loop(name, "ptr %a, i64 %k", body);
}
