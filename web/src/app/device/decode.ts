// This is large, and so is loaded only when a code is to be scanned. Few browsers have a decoder of their own.
import { BinaryBitmap, DecodeHintType, HybridBinarizer, MultiFormatReader, RGBLuminanceSource } from "@zxing/library";

const reader = new MultiFormatReader();
reader.setHints(new Map([[DecodeHintType.TRY_HARDER, true]]));

/** decode returns the text of the barcode or QR code in a picture, if it finds one. */
export function decode({ data, width, height }: ImageData): string | undefined {
  const green = Uint8ClampedArray.from({ length: width * height }, (_, pixel) => data[4 * pixel + 1] ?? 0);
  try {
    return reader.decodeWithState(new BinaryBitmap(new HybridBinarizer(new RGBLuminanceSource(green, width, height)))).getText();
  } catch {
    return undefined;
  }
}
