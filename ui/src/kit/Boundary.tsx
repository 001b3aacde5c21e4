import { Link2Off, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { BadLink, choose } from "../lib/address";
import { Button } from "./Button";
import { Empty } from "./states";

interface Props {
  /** When it changes, the children get another try. */
  address?: string;
  children: ReactNode;
}

interface State {
  address?: string;
  error?: unknown;
}

/** Says what went wrong in its children, where React would blank the page. */
export class Boundary extends Component<Props, State> {
  state: State = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  static getDerivedStateFromProps = ({ address }: Props, state: State) =>
    address === state.address ? null : { address, error: undefined };

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <div role="alert">
        {error instanceof BadLink ? (
          <Empty
            icon={Link2Off}
            title="This link is not right"
            action={
              <Button onClick={() => choose({ [error.choice]: undefined })}>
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
