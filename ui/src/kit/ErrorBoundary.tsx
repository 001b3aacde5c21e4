import { Link2Off, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { InvalidParamError, setQueryParams } from "../lib/url";
import { Button } from "./Button";
import { Empty } from "./states";

interface Props {
  /** When this value changes, the error is cleared and the children render again. */
  resetKey?: string;
  children: ReactNode;
}

interface ErrorBoundaryState {
  resetKey?: string;
  error?: unknown;
}

/** Shows a message when a child throws, where React would blank the page. */
export class ErrorBoundary extends Component<Props, ErrorBoundaryState> {
  state: ErrorBoundaryState = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  static getDerivedStateFromProps = ({ resetKey }: Props, state: ErrorBoundaryState) =>
    resetKey === state.resetKey ? null : { resetKey, error: undefined };

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <div role="alert">
        {error instanceof InvalidParamError ? (
          <Empty
            icon={Link2Off}
            title="This link is not right"
            action={
              <Button onClick={() => setQueryParams({ [error.param]: undefined })}>
                Open the page without it
              </Button>
            }
          >
            {error.message} The link may have been cut short or mistyped.
          </Empty>
        ) : (
          <Empty
            icon={TriangleAlert}
            title="This page could not be shown"
            action={<Button onClick={() => location.reload()}>Reload</Button>}
          >
            This is a fault in Endcap. All that was saved is safe.
          </Empty>
        )}
      </div>
    );
  }
}
