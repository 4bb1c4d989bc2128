// What the extension and its page know of images. The server has the last word on each.

export const imageExtensions = ["png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff"];

export function namesImage(name: string): boolean {
  return imageExtensions.some((extension) => name.toLowerCase().endsWith(`.${extension}`));
}
