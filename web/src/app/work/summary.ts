import type { Activity } from "../../gen/baton/v1/work_pb";
import { isFileID, isTime } from "../../shared/form/facts";
import { parseObject } from "../../shared/json";

/** summary tells one activity from another of its type, by the first words among its inputs. */
export function summary(activity: Activity): string {
  const words = Object.values(parseObject(activity.inputs)).filter((value) => typeof value === "string");
  return words.filter((text) => text && !isFileID(text) && !isTime(text)).slice(0, 3).join(" · ").slice(0, 200);
}
