// What the graph tabs need of the browser. web/app/src/graphs is the other half.

export { Camera } from "./graphs/camera";
export { savePicture } from "./graphs/export";
