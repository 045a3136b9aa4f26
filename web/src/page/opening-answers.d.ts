/** Made by `web/build/opening.ts`. */
declare module "virtual:opening-answers" {
  const answers: [import("../compiler/api.ts").Request, unknown][];
  export default answers;
}
