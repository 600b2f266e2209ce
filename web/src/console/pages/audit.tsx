import { Badge, Empty } from "../../shared/components";
import { label } from "../../shared/words";
import { pageSize, usePages } from "../frame/load";
import { Heading } from "../parts/layout";
import { PagedTable } from "../parts/table";
import { Clock } from "../parts/words";

export function AuditPage() {
  const pages = usePages(async ({ access }, after) => {
    const { records, next } = await access.listAudit({ after, limit: pageSize });
    return { items: records, next };
  }, []);
  return (
    <>
      <Heading title="Audit trail" below="What operators have done, newest first." />
      <PagedTable
        label="Audit trail"
        pages={pages}
        empty={<Empty icon="clock" title="Nothing has been done yet">Every change that an operator makes is noted here.</Empty>}
        columns={[
          {
            name: "Action",
            cell: ({ action, request }) => (
              <>
                {label(action.replace(/^\w+Service\//, ""))}
                <span class="sub">{Object.entries(request).map(([name, value]) => `${name}: ${value}`).sort().join(", ")}</span>
              </>
            ),
          },
          {
            name: "Outcome",
            cell: ({ outcome, result }) => (
              <span>
                <Badge tone={outcome === "ok" ? "good" : outcome === "unknown" ? "warn" : "bad"}>{outcome === "ok" ? "Done" : label(outcome)}</Badge>
                <span class="sub">{result}</span>
              </span>
            ),
          },
          { name: "By", cell: ({ person, tokenId, address }) => <span>{person || `token ${tokenId}`}<span class="sub">{address}</span></span> },
          { name: "When", cell: ({ time }) => <Clock at={time} /> },
        ]}
      />
    </>
  );
}
