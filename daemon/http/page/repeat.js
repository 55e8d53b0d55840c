/**
 * Runs `task` again and again until `signal` aborts, with a pause between runs.
 * @param {() => Promise<void>} task
 * @param {{pause: number, signal: AbortSignal, onError: (error: unknown) => void}} options
 */
export async function repeat(task, { pause, signal, onError }) {
  while (!signal.aborted) {
    try {
      await task();
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
