import { useRef, useState } from "preact/hooks";
import { Button, Dialog } from "../components";

const [width, height] = [900, 450];

/** SignaturePad takes a signature from a finger, a pen or a mouse, or a typed name from whoever can use none. */
export function SignaturePad({ title, onSigned, onClose }: { title: string; onSigned: (file: File) => void; onClose: () => void }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const last = useRef<[number, number] | undefined>(undefined);
  const [inked, setInked] = useState(false);
  const [name, setName] = useState("");
  const pen = () => canvas.current?.getContext("2d");

  function draw(event: PointerEvent) {
    const [ink, box] = [pen(), canvas.current?.getBoundingClientRect()];
    if (!ink || !box || (event.type === "pointermove" && !last.current)) return;
    const to: [number, number] = [((event.clientX - box.x) * width) / box.width, ((event.clientY - box.y) * height) / box.height];
    canvas.current?.setPointerCapture(event.pointerId);
    Object.assign(ink, { lineWidth: 6, lineCap: "round" });
    ink.beginPath();
    ink.moveTo(...(last.current ?? to));
    ink.lineTo(...to);
    ink.stroke();
    last.current = to;
    setInked(true);
  }

  function write(text: string) {
    const ink = pen();
    if (!ink) return;
    ink.reset();
    Object.assign(ink, { font: "italic 96px serif", textAlign: "center" });
    ink.fillText(text, width / 2, height / 2 + 32, width - 60);
    setName(text);
    setInked(text.trim() !== "");
  }

  function finish() {
    const ink = pen();
    if (!ink) return;
    // Black on nothing would vanish in a dark viewer.
    Object.assign(ink, { globalCompositeOperation: "destination-over", fillStyle: "#fff" });
    ink.fillRect(0, 0, width, height);
    ink.canvas.toBlob((blob) => blob && onSigned(new File([blob], "signature.png", { type: blob.type })));
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <canvas
        ref={canvas}
        class="signature"
        role="img"
        aria-label="Draw your signature here"
        {...{ width, height }}
        onPointerDown={draw}
        onPointerMove={draw}
        onLostPointerCapture={() => (last.current = undefined)}
      />
      <label class="stack tight">
        <span class="muted">Sign above, or type your name</span>
        <input class="input" value={name} onInput={(event) => write(event.currentTarget.value)} />
      </label>
      <div class="pair">
        <Button onClick={() => write("")}>Clear</Button>
        <Button kind="primary" disabled={!inked} onClick={finish}>Use signature</Button>
      </div>
    </Dialog>
  );
}
