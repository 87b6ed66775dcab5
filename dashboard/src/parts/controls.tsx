/** Every control that changes anything. A reader is shown none. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Command, send, unanswered } from "../actions";
import { lostAt } from "../live";
import { useIsOwner } from "../session";

export interface Choice {
  label: string;
  /** Given the note, or the answer to `asks`. */
  command: (text: string) => Command;
  isPrimary?: boolean;
  /** A second step comes first: this question, whose answer is required. */
  asks?: string;
  /** A second step comes first: this to read. */
  warns?: ComponentChildren;
}

interface Props {
  topic: string;
  choices: Choice[];
  /** The label of an optional text that goes with any choice. */
  note?: string;
}

export function Controls({ topic, choices, note }: Props) {
  const [text, setText] = useState("");
  // The choice as it was when it was opened, so that what is confirmed is what was read.
  const [step, setStep] = useState<Choice | null>(null);
  const root = useRef<HTMLDivElement>(null);
  const [isSending, isLost] = [unanswered.use().some((sent) => sent.topic === topic), lostAt.use() > 0];
  useLayoutEffect(() => {
    if (step) root.current?.querySelector<HTMLElement>("input, .cancel")?.focus();
  }, [step]);
  if (!useIsOwner()) return null;

  const leaveStep = () => {
    setStep(null);
    setText("");
    root.current?.focus();
  };
  const act = async (choice: Choice) => {
    if (isLost || (choice.asks && !text.trim())) return;
    // These controls may be gone afterwards, and the keyboard must go on from somewhere near.
    const heading = root.current?.closest("section, dialog")?.querySelector("h2");
    if (!(await send(topic, choice.command(text.trim())))) return;
    setStep(null);
    setText("");
    requestAnimationFrame(() => document.activeElement === document.body && heading?.focus({ preventScroll: true }));
  };
  const button = (choice: Choice, onPress: () => void) => (
    <Button
      isOff={isSending || isLost || (!!step?.asks && !text.trim())}
      isPrimary={choice.isPrimary || !!step}
      onPress={onPress}
    >
      {choice.label}
      {!step && (choice.asks || choice.warns) && "…"}
    </Button>
  );
  const prompt = step ? step.asks : note;
  return (
    <div class="controls" ref={root} tabIndex={-1}>
      {step?.warns && <div class="warning">{step.warns}</div>}
      {prompt && (
        <input
          aria-label={prompt}
          placeholder={prompt}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key, isComposing }) => key === "Enter" && !isComposing && step && void act(step)}
        />
      )}
      {step
        ? button(step, () => void act(step))
        : choices.map((choice) =>
            button(choice, () => (choice.asks || choice.warns ? setStep(choice) : void act(choice))),
          )}
      {step && (
        <button class="cancel" onClick={leaveStep}>
          Cancel
        </button>
      )}
      {isSending && <span class="muted">Sending…</span>}
    </div>
  );
}

interface ButtonProps {
  isOff: boolean;
  isPrimary: boolean;
  onPress: () => void;
  children: ComponentChildren;
}

/** By the second click of a double click, or the repeat of a held key, another button may be in this one's place. */
function Button({ isOff, isPrimary, onPress, children }: ButtonProps) {
  return (
    <button
      class={isPrimary ? "primary" : ""}
      aria-disabled={isOff}
      onClick={({ detail }) => !isOff && detail < 2 && onPress()}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      {children}
    </button>
  );
}
