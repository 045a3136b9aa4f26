export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${formatInteger(amount)} ${amount === 1 ? singular : plural}`;
}

export function formatInteger(amount: number): string {
  return amount.toLocaleString("en-US", { maximumFractionDigits: 0 });
}

export function formatDuration(milliseconds: number): string {
  const digits = (amount: number) =>
    amount.toLocaleString("en-US", { maximumSignificantDigits: 3 });
  if (milliseconds >= 1000) return `${digits(milliseconds / 1000)} s`;
  if (milliseconds >= 0.1 || milliseconds === 0) return `${digits(milliseconds)} ms`;
  return `${digits(milliseconds * 1000)} µs`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1 << 20) return `${+(bytes / (1 << 20)).toFixed(1)} MiB`;
  if (bytes >= 1 << 10) return `${+(bytes / (1 << 10)).toFixed(1)} KiB`;
  return `${bytes} B`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
