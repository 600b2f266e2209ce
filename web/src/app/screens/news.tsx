import { Button, Notice } from "../../shared/components";
import { Facts } from "../../shared/form/facts";
import { parseObject } from "../../shared/json";
import { useWorker } from "../context";
import type { News } from "../work/ledger";

export function NewsItem({ news }: { news: News }) {
  const { desk } = useWorker();
  const dismiss = () => desk.change((ledger) => (ledger.news = ledger.news.filter((other) => other !== news)));
  return (
    <div class="news">
      <Notice tone={news.tone} title={news.title}>
        {news.which && <p class="which">{news.which}</p>}
        <p>{news.text}</p>
        {news.notes && <Facts value={parseObject(news.notes)} files={desk.storage} />}
      </Notice>
      <Button kind="quiet" icon="close" aria-label={`Dismiss: ${news.title}`} onClick={dismiss} />
    </div>
  );
}
