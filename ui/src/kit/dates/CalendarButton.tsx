import { parseDate, toCalendarDate, type DateValue } from "@internationalized/date";
import { CalendarDays, ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import {
  Button as AriaButton,
  Calendar,
  CalendarCell,
  CalendarGrid,
  Heading,
} from "react-aria-components";
import { today } from "../../lib/time";
import { Button, IconButton } from "../Button";
import { usePopover } from "../usePopover";

interface Props {
  /** The label of its field. */
  of: string;
  value: DateValue | null;
  max?: string;
  onChoose: (day: DateValue) => void;
  onClear?: () => void;
}

export function CalendarButton({ of, value, max, onChoose, onClear }: Props) {
  const { triggerProps, popoverProps, hide } = usePopover();
  const [isOpen, setOpen] = useState(false);
  const day = value && toCalendarDate(value);

  return (
    <>
      <IconButton icon={CalendarDays} label={`${of}: calendar`} {...triggerProps} />
      <div
        {...popoverProps}
        className="menu date-calendar"
        onToggle={({ newState }) => setOpen(newState === "open")}
      >
        {isOpen && (
          <Calendar
            aria-label={of}
            autoFocus
            firstDayOfWeek="mon"
            value={day}
            defaultFocusedValue={day ?? parseDate(today())}
            maxValue={max ? parseDate(max) : undefined}
            onChange={(chosen) => {
              hide();
              onChoose(chosen);
            }}
          >
            <div className="row" data-repeats>
              <AriaButton slot="previous" className="button quiet square">
                <ChevronLeft />
              </AriaButton>
              <Heading className="grow" />
              <AriaButton slot="next" className="button quiet square">
                <ChevronRight />
              </AriaButton>
            </div>
            <CalendarGrid>{(date) => <CalendarCell date={date} />}</CalendarGrid>
          </Calendar>
        )}
        {isOpen && onClear && (
          <Button
            tone="quiet"
            onClick={() => {
              hide();
              onClear();
            }}
          >
            Clear
          </Button>
        )}
      </div>
    </>
  );
}
