import { Fragment, useEffect } from "react";
import type { Label, Notice } from "../messages";
import { actionNamed, keysText } from "./actions";
import { useDesk, useDeskState } from "./desk";
import { useAsset, useTrait } from "./kernel";

interface ToolProps {
  action: Label;
  look?: string;
  text?: string;
  disabled?: boolean;
  pressed?: boolean;
}

export function Tool({ action: name, look = "jb-quiet", text, disabled, pressed }: ToolProps) {
  const desk = useDesk();
  const [labels, action] = [useAsset("labels"), actionNamed(name)];
  const help = name === "run" ? labels.run_help : labels[name];
  return (
    <button
      type="button"
      className={`jb-button ${look}`}
      title={action.keys ? `${help} (${keysText(action)})` : help}
      disabled={disabled}
      aria-pressed={pressed}
      onClick={(event) => {
        if (event.detail > 0) desk.focus(); // after a click, keys go on to act on the canvas
        action.act(desk);
      }}
    >
      {text ?? labels[name]}
    </button>
  );
}

export function NoticeView({
  notice,
  className,
  onClose,
}: {
  notice: Notice;
  className: string;
  onClose?: () => void;
}) {
  const desk = useDesk();
  return (
    <div
      className={`${className} ${notice.is_error ? "jb-failure" : "jb-remark"}`}
      role={notice.is_error ? "alert" : "status"}
    >
      <span>{notice.text}</span>
      {notice.offers.map(({ label, command }) => (
        <button
          key={label}
          type="button"
          className="jb-button"
          onClick={() => {
            desk.focus();
            desk.accept(command);
          }}
        >
          {label}
        </button>
      ))}
      {onClose && (
        <button type="button" className="jb-icon-only jb-button jb-icon-remove" onClick={onClose}>
          {desk.labels.close}
        </button>
      )}
    </div>
  );
}

export function Toast() {
  const desk = useDesk();
  const notice = useDeskState("notice");
  useEffect(() => {
    if (!notice || notice.is_error) return;
    const timer = setTimeout(() => desk.set({ notice: null }), notice.offers.length ? 15_000 : 3_000);
    return () => clearTimeout(timer);
  }, [desk, notice]);
  const close = () => {
    desk.focus();
    desk.set({ notice: null });
  };
  return notice && <NoticeView notice={notice} className="jb-notice jb-toast" onClose={close} />;
}

function Trail() {
  const desk = useDesk();
  const { trail } = useDeskState("graph");
  const { firings_shown } = useTrait("toolbar");
  const steps = trail.slice(0, -1).map((name, index) => ({ name, number: index + 1 }));
  if (!steps.length) return null;
  return (
    <nav className="jb-trail" aria-label={desk.labels.trail}>
      <Tool action="leave" look="jb-icon-only jb-icon-left" />
      {steps.map(({ name, number }) => (
        <Fragment key={number}>
          <button
            type="button"
            className="jb-link"
            onClick={() => {
              desk.focus();
              desk.send({ type: "leave", number });
            }}
          >
            {name}
          </button>
          <span className="jb-glyph jb-icon-right" />
        </Fragment>
      ))}
      <b aria-current="location">{trail.at(-1)}</b>
      <span className="jb-help">{firings_shown}</span>
    </nav>
  );
}

export function Toolbar() {
  const desk = useDesk();
  const [labels, toolbar, isFullWindow] = [useAsset("labels"), useTrait("toolbar"), useDeskState("isFullWindow")];
  const { problems, file, banner, news, warning } = toolbar;
  const dismiss = () => {
    desk.focus();
    desk.send({ type: "dismiss" });
  };
  return (
    <div className="jb-top">
      <div className="jb-toolbar" role="toolbar" aria-label={labels.toolbar}>
        <Tool action="run" look="jb-primary jb-icon-run" />
        <Tool action="run_all" />
        <Tool action="stop" look="jb-quiet jb-icon-stop" disabled={!toolbar.is_running} />
        <label className="jb-switch">
          <input
            type="checkbox"
            checked={toolbar.auto_run}
            onChange={({ target }) => {
              desk.kernel.model.set("toolbar", { ...toolbar, auto_run: target.checked }); // shown at once, and not saved
              desk.send({ type: "auto_run", number: Number(target.checked) });
            }}
          />
          {labels.auto_run}
        </label>
        <hr />
        <Tool action="add" look="jb-quiet jb-icon-add" />
        <Tool action="undo" look="jb-icon-only jb-icon-undo" disabled={!toolbar.can_undo} />
        <Tool action="redo" look="jb-icon-only jb-icon-redo" disabled={!toolbar.can_redo} />
        {problems.length > 0 && (
          <Tool action="problems" look="jb-quiet jb-icon-warning" text={`${labels.problems} (${problems.length})`} />
        )}
        <div className="jb-toolbar-end">
          <span className="jb-help" title={file ? labels.saved_to : undefined}>
            {file ?? labels.unsaved}
          </span>
          {!toolbar.is_document && (
            <>
              <Tool action={file ? "save_as" : "save"} />
              <Tool action="open" />
            </>
          )}
          <Tool action="commands" look="jb-icon-only jb-icon-menu" />
          <Tool action="full_window" look="jb-icon-only jb-icon-full" pressed={isFullWindow} />
        </div>
      </div>
      {banner && <NoticeView notice={banner} className="jb-notice" />}
      {news && <NoticeView notice={news} className="jb-notice jb-news" onClose={dismiss} />}
      {warning && <NoticeView notice={warning} className="jb-notice jb-dropouts" />}
      <Trail />
    </div>
  );
}
