import { refusalOf } from "../../shared/api";
import { Notice } from "../../shared/components";
import { capital } from "../../shared/words";
import { useDesk } from "../frame/desk";
import { type Loaded, useLoad } from "../frame/load";
import { href } from "../frame/route";
import { Section } from "../parts/layout";
import { Table } from "../parts/table";
import { count } from "../parts/words";

interface Match {
  field: string;
  instances: bigint;
  activities: bigint;
}

/** useValueMatches finds the indexed fields that have a text as their value. */
export function useValueMatches(value: string): Loaded<Match[]> {
  const { seesAll } = useDesk().rights;
  return useLoad(async ({ search }) => {
    async function matchIn(field: string): Promise<Match[]> {
      const request = { filter: { where: [{ field, value }] }, limit: 1, count: true };
      try {
        const [instances, activities] = await Promise.all([seesAll ? search.searchInstances(request) : { count: 0n }, search.searchActivities(request)]);
        return instances.count + activities.count > 0n ? [{ field, instances: instances.count, activities: activities.count }] : [];
      } catch (error) {
        if (refusalOf(error).code === "invalid") return []; // The field has another type, such as a number.
        throw error;
      }
    }
    const { fields } = value.trim() ? await search.listIndexedFields({}) : { fields: [] };
    return (await Promise.all(fields.map(matchIn))).flat();
  }, [value], { seldom: true });
}

/** ValueMatches leads from a text to the searches that find it. */
export function ValueMatches({ value, matches: { data, problem } }: { value: string; matches: Loaded<Match[]> }) {
  if (!data?.length) return problem ? <Notice tone="warn" title="Indexed values could not be searched">{capital(problem.message)}</Notice> : null;
  const link = (field: string, of: string, text: string) => <a href={href("search", { of, field1: field, value1: value })}>{text}</a>;
  return (
    <Section title="Indexed values">
      <div class="sheet">
        <Table
          label="Indexed values"
          rows={data}
          rowKey={({ field }) => field}
          columns={[
            { name: "Field", cell: ({ field }) => field },
            {
              name: "Found in",
              cell: ({ field, instances, activities }) => (
                <span class="row">
                  {instances > 0n && link(field, "", count(instances, "instance"))}
                  {activities > 0n && link(field, "activities", count(activities, "activity", "activities"))}
                </span>
              ),
            },
          ]}
        />
      </div>
    </Section>
  );
}
