// Tests the JSON tree's keys, folds and paging, on rows as the core sends them.

import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { type ResultRow, type ResultRows, rpc } from "../../api";
import { revealing, unfolded } from "./folds";
import { JsonView } from "./index";
import { pretendLayout } from "./layout.testing";

vi.mock("../../api", async (original) => ({ ...(await original()), rpc: vi.fn() }));
pretendLayout();

const shown = () => screen.getAllByRole("treeitem").map((row) => row.textContent);
const PAGE_SIZE = 96;
let lastId = 0;

function row(text: string, parent: number | null = null, fold: ResultRow["fold"] = null): ResultRow {
  return { parts: [{ text, style: "plain", found: null }], depth: 0, parent, fold, head: null, isParted: false };
}

async function show(count: number, rowAt: (number: number) => ResultRow) {
  function page(number: number): ResultRows {
    const from = number * PAGE_SIZE;
    const rows = Array.from({ length: Math.min(PAGE_SIZE, count - from) }, (_, index) => rowAt(from + index));
    return { from, rows, pageSize: PAGE_SIZE, count, isCounted: true, typicalLines: 1 };
  }
  const reply = async (command: string, args: { page: number }) =>
    command === "open_result"
      ? { id: ++lastId, overview: { tabs: [{ name: "Raw", first: page(0) }] } }
      : command === "result_rows" && page(args.page);
  vi.mocked(rpc).mockImplementation(reply as typeof rpc);
  const view = render(<JsonView text="" />);
  await screen.findByRole("tree");
  return view;
}

test("the keys fold, unfold and go to the parent", async () => {
  const rows = [
    row("{", null, { last: 6, closing: "}", children: 2 }),
    row('"a": [', 0, { last: 4, closing: "],", children: 2 }),
    row("1,", 1),
    row("2", 1),
    row("],", 1),
    row('"b": true', 0),
    row("}", 0),
  ];
  await show(rows.length, (number) => rows[number] as ResultRow);
  await userEvent.tab();
  await userEvent.keyboard("{ArrowDown}{ArrowLeft}");
  expect(shown()).toEqual(["{", '"a": [2 items],', '"b": true', "}"]);
  await userEvent.keyboard("{ArrowRight}{ArrowRight}");
  expect(screen.getByRole("treeitem", { selected: true }).textContent).toBe("1,");
  await userEvent.keyboard("{ArrowLeft}{Enter}{ArrowLeft}{Enter}");
  expect(shown()).toEqual(["{2 keys}"]);
});

test("a huge tree draws few rows, its later parts can be reached, and it is closed when it goes", async () => {
  const view = await show(150_000, (number) => row(`${number}`));
  expect(shown().length).toBeLessThan(50);
  await userEvent.click(screen.getByRole("button", { name: "Next part" }));
  await screen.findByText("100000");
  expect(shown()[0]).toBe("100000");
  view.unmount();
  await vi.waitFor(() => expect(rpc).toHaveBeenCalledWith("close_result", { id: lastId }));
});

test("a fold inside a fold hides nothing more, and a row is revealed by opening only those around it", () => {
  const folds = new Map([
    [7, 9],
    [2, 4],
    [1, 6],
  ]);
  const { count, rowAt, placeOf } = unfolded(11, folds);
  const rows = Array.from({ length: count }, (_, place) => rowAt(place));
  expect(rows).toEqual([0, 1, 7, 10]);
  expect(rows.map(placeOf)).toEqual([0, 1, 2, 3]);
  expect([...revealing(folds, 3).keys()]).toEqual([7]);
});
