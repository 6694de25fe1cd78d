import { useEffect, useState } from "preact/hooks";
import { formatAge, formatDuration } from "../format";

/** The time in milliseconds, renewed every `seconds`, or never if that is null. */
export function useNow(seconds: number | null): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    if (seconds === null) return;
    const timer = setInterval(() => setTick(Date.now()), seconds * 1000);
    return () => clearInterval(timer);
  }, [seconds]);
  return Date.now();
}

/** "5 min ago", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  const age = (useNow(20) - Date.parse(at)) / 1000;
  return (
    <time class="nowrap" dateTime={at} title={new Date(at).toLocaleString()}>
      {formatAge(age)}
    </time>
  );
}

/** The time between two moments. It counts up while `to` is null. */
export function Duration({ from, to }: { from: string; to: string | null }) {
  const now = useNow(to ? null : 1);
  const seconds = ((to ? Date.parse(to) : now) - Date.parse(from)) / 1000;
  const text = to || seconds >= 10 ? formatDuration(seconds) : `${Math.max(0, Math.floor(seconds))}s`;
  return <span class="nowrap">{text}</span>;
}
