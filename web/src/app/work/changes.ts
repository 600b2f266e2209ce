// Baton sends the lists as changes to those that the app has.
import { create } from "@bufbuild/protobuf";
import type { Activity } from "../../gen/baton/v1/work_pb";
import { type ListChanges, type ListInsertion, type Lists, ListsSchema } from "../../gen/baton/v1/worklist_service_pb";

/** How many offers the app shows at first, and adds each time that more are asked for. */
export const pageSize = 100;

export const digestsOf = ({ atHand, mine, requests }: Lists) => [...atHand, ...mine, ...requests].map(({ digest }) => digest);

export function applyChanges(before: Lists, changes: ListChanges): Lists {
  const removed = new Set(changes.removed);
  function apply(list: Activity[], insertions: ListInsertion[]) {
    const after = list.filter(({ digest }) => !removed.has(digest));
    for (const { index, activity } of insertions) if (activity) after.splice(index, 0, activity);
    return after;
  }
  return create(ListsSchema, {
    atHand: apply(before.atHand, changes.atHand), mine: apply(before.mine, changes.mine), requests: apply(before.requests, changes.requests),
    moreAtHand: changes.moreAtHand,
  });
}
