import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { api, call } from "../api/client";
import { IconButton } from "../kit/Button";
import type { ShelfSource } from "../shelf/source";

/** Reads the change in effect at a source's time or version, and the ones before and after. */
export function useMoment({ category: id, at, version }: ShelfSource) {
  const params = { path: { id }, query: { at, version } };
  const query = useQuery({
    queryKey: ["category", id, "moment", params],
    queryFn: () => call(api.GET("/v1/categories/{id}/moment", { params })),
    placeholderData: keepPreviousData,
  });
  return { ...query, time: at ?? (version === undefined ? undefined : query.data?.current?.at) };
}

interface Props {
  moment: ReturnType<typeof useMoment>;
  /** A prefix for the button labels, on a page that has two steppers. */
  of?: string;
  onStep: (version: string) => void;
}

export function VersionStepper({ moment: { data, isPlaceholderData }, of, onStep }: Props) {
  const steps = [
    { icon: ChevronLeft, label: "Previous change", to: data?.previous },
    { icon: ChevronRight, label: "Next change", to: data?.next },
  ];
  return steps.map(({ icon, label, to }) => (
    <IconButton
      key={label}
      data-repeats
      icon={icon}
      label={of ? `${of}: ${label.toLowerCase()}` : label}
      disabled={!to}
      aria-disabled={isPlaceholderData}
      onClick={() => to && !isPlaceholderData && onStep(String(to.version))}
    />
  ));
}
