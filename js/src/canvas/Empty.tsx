// What an empty canvas says, and the starters that it offers.
import { useDesk, useDeskState } from "./desk";
import { useAsset } from "./kernel";

export function Empty() {
  const desk = useDesk();
  const [labels, { starters }] = [useAsset("labels"), useAsset("catalogue")];
  const isOutermost = useDeskState("graph").trail.length === 1;
  const start = (starter: string) => {
    desk.focus();
    desk.send({ type: "start", starter });
  };
  return (
    <div className="jb-empty">
      <b>{labels.empty}</b>
      {labels.empty_help}
      {isOutermost && (
        <fieldset className="jb-starters">
          <legend>{labels.starters}</legend>
          {starters.map(({ key, name, description }) => (
            <button key={key} type="button" onClick={() => start(key)}>
              <b>{name}</b>
              {description}
            </button>
          ))}
        </fieldset>
      )}
    </div>
  );
}
