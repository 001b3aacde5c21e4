import { useEffect, useState } from "react";

/** The value, once it has stayed the same for a moment. */
export function useDebounced<T>(value: T, ms = 150): T {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return debounced;
}

/** Whether this has been so for longer than a quick answer takes. */
export const useDelayedFlag = (flag: boolean) => useDebounced(flag, 300) && flag;
