import { Facts } from "../../shared/form/facts";
import { parse } from "../../shared/json";
import { useDesk } from "../frame/desk";

export const hasData = (json: string) => json !== "" && json !== "{}";

/** Data shows JSON text as names and values, with its photos. */
export function Data({ json }: { json: string }) {
  const { files } = useDesk();
  return hasData(json) ? <div class="data"><Facts value={parse(json)} files={files} /></div> : null;
}
