declare module "*.css" {
  /** Only in the JupyterLab plugin, which gets its styles as text. */
  const text: string;
  export default text;
}
