import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import { useSession } from "../session/session";

/** Whether a shop is connected, or has settings that do not work yet. Those change only at a restart. */
export const useHasShop = () =>
  useQuery({
    queryKey: ["has shop"],
    queryFn: () => call(api.GET("/v1/shop")),
    select: ({ configured, platform }) => configured || Boolean(platform),
    enabled: useSession().hasWholeShop,
    staleTime: Infinity,
  }).data ?? false;
