import type { Next } from "./cursor.ts";
import { ATTEMPT_DEAD, INVALID_INPUT, PLACES, type StepLambda, type StepName } from "./steps.ts";

export interface DefinitionOptions {
  readonly partition: string;
  readonly functionArn: (lambda: StepLambda) => string;
  /** Ranges copied or searched at once, at most 40. */
  readonly concurrency: number;
  readonly stepSeconds: number;
  /** How long one execution waits for a decision. The request stays open afterwards. */
  readonly approvalSeconds: number;
}

type State = Record<string, unknown>;

export interface Definition {
  readonly Comment: string;
  readonly StartAt: string;
  readonly States: Record<string, State>;
}

const COPY = "copy-and-verify";
const SEARCH = "search";
const DONE = "done";

const STATE_FOR: Record<Next, string> = {
  authorize: PLACES.authorize.state,
  begin: PLACES.begin.state,
  copy: COPY,
  seal: PLACES.seal.state,
  retire: PLACES.retire.state,
  switch: PLACES.switchImage.state,
  dispose: PLACES.dispose.state,
  "plan-search": PLACES.planSearch.state,
  search: SEARCH,
  end: DONE,
};

const LAMBDA_SERVICE_ERRORS = [
  "Lambda.ServiceException",
  "Lambda.AWSLambdaException",
  "Lambda.SdkClientException",
  "Lambda.ClientExecutionTimeoutException",
  "Lambda.TooManyRequestsException",
];

function retryAllBut(...hopeless: string[]): State[] {
  const backoff = { IntervalSeconds: 2, BackoffRate: 2, MaxDelaySeconds: 60, JitterStrategy: "FULL" };
  return [
    { ErrorEquals: hopeless, MaxAttempts: 0 },
    { ErrorEquals: LAMBDA_SERVICE_ERRORS, MaxAttempts: 10, ...backoff },
    // This also takes Lambda.Unknown and Sandbox.Timedout, which a crashed or overrun function gives.
    { ErrorEquals: ["States.ALL"], MaxAttempts: 3, ...backoff },
  ];
}

const START = { "input.$": "$", "name.$": "$$.Execution.Name", "startedAt.$": "$$.Execution.StartTime" };

/** A null result path drops the error and hands the cursor on. */
const TO_RECOVER = { ErrorEquals: ["States.ALL"], ResultPath: null, Next: PLACES.recover.state };

/** The one state machine, in JSONPath Amazon States Language, for Step Functions and for local mode. */
export function defineStateMachine(options: DefinitionOptions): Definition {
  const invoke = `arn:${options.partition}:states:::lambda:invoke`;

  const task = (step: StepName, input: State = { "input.$": "$" }): State => ({
    Type: "Task",
    Resource: invoke,
    Parameters: { FunctionName: options.functionArn(PLACES[step].lambda), Payload: { step, ...input } },
    TimeoutSeconds: options.stepSeconds,
    Retry: retryAllBut(ATTEMPT_DEAD),
  });
  const routed = (step: StepName, input?: State): State => ({
    ...task(step, input),
    OutputPath: "$.Payload",
    Next: "must-wait",
  });
  const recoverable = (step: StepName): Record<string, State> => ({
    [PLACES[step].state]: { ...routed(step), Catch: [TO_RECOVER] },
  });

  const overRanges = (step: StepName, then: StepName): State => ({
    Type: "Map",
    ItemsPath: "$.ranges",
    ItemSelector: { "request.$": "$.request", "image.$": "$.image", "range.$": "$$.Map.Item.Value" },
    MaxConcurrency: options.concurrency,
    ItemProcessor: {
      ProcessorConfig: { Mode: "INLINE" },
      StartAt: PLACES[step].state,
      States: { [PLACES[step].state]: { ...task(step), ResultPath: null, End: true } },
    },
    ResultPath: null,
    Catch: [TO_RECOVER],
    Next: PLACES[then].state,
  });

  return {
    Comment: 'Forgetgate. Start with {"request": ID} or {"store": NAME, "revisions": [DIGEST]}. Type no personal data.',
    StartAt: PLACES.preview.state,
    States: {
      [PLACES.preview.state]: { ...routed("preview", { input: START }), Retry: retryAllBut(INVALID_INPUT) },
      [PLACES.authorize.state]: {
        ...task("authorize", { input: { "cursor.$": "$", "token.$": "$$.Task.Token" } }),
        Resource: `${invoke}.waitForTaskToken`,
        TimeoutSeconds: options.approvalSeconds,
        Retry: retryAllBut(ATTEMPT_DEAD, "States.Timeout"),
        Catch: [{ ErrorEquals: ["States.Timeout"], ResultPath: null, Next: DONE }, TO_RECOVER],
        // An answered token only wakes the execution. The next step reads the decision from the request.
        ResultPath: null,
        Next: PLACES.begin.state,
      },
      ...recoverable("begin"),
      [COPY]: overRanges("copyRange", "seal"),
      ...recoverable("seal"),
      ...recoverable("retire"),
      ...recoverable("switchImage"),
      ...recoverable("dispose"),
      ...recoverable("planSearch"),
      [SEARCH]: overRanges("searchRange", "planSearch"),
      [PLACES.recover.state]: routed("recover"),
      "must-wait": {
        Type: "Choice",
        Choices: [{ Variable: "$.wait", NumericGreaterThan: 0, Next: "wait" }],
        Default: "next-step",
      },
      wait: { Type: "Wait", SecondsPath: "$.wait", Next: "next-step" },
      "next-step": {
        Type: "Choice",
        Choices: Object.entries(STATE_FOR).map(([next, state]) => ({
          Variable: "$.next",
          StringEquals: next,
          Next: state,
        })),
      },
      [DONE]: { Type: "Succeed" },
    },
  };
}
