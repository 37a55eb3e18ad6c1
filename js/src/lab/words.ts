// The plugin speaks before any kernel does, so its words are here, in JupyterLab's language.
const WORDS = {
  flow: ["Flow", "流程"],
  new_flow: ["New Flow", "新建流程"],
  new_flow_help: ["Wire blocks into a pipeline, without code", "不写代码，把模块连成流水线"],
  opening: ["Opening the flow…", "正在打开流程…"],
  restarted: ["The kernel has restarted", "内核已重启"],
  stopped: ["The kernel has stopped", "内核已停止"],
  kept: [
    "Your edits are in the file. Results that were not kept have to be computed again.",
    "你的修改都在文件里，未保留的结果需要重新计算。",
  ],
  reopen: ["Open the flow again", "重新打开流程"],
  failed: ["The flow cannot be opened", "无法打开流程"],
  untouched: ["The file has not been changed.", "文件没有被改动。"],
  retry: ["Try again", "重试"],
  wrong_kernel: ["This kernel cannot open the flow", "这个内核无法打开流程"],
  not_installed: [
    "It needs a Python kernel that has jupyter_blocks installed.",
    "需要一个装有 jupyter_blocks 的 Python 内核。",
  ],
  in_use: [
    "It was started for another file. A flow needs a kernel of its own.",
    "它是为另一个文件启动的。流程需要自己的内核。",
  ],
  own_kernel: ["Start a new kernel", "启动新内核"],
  choose_kernel: ["Choose a kernel", "选择内核"],
  save_as: ["Save a copy of the flow as", "把流程另存为"],
  not_saved: ["The flow was not saved", "流程没有保存"],
  notebook: ["Open in a notebook", "在笔记本中打开"],
  run: ["Run Flow", "运行流程"],
  run_all: ["Run All Nodes", "运行所有节点"],
  stop: ["Stop Flow", "停止流程"],
  add: ["Add Block…", "添加模块…"],
  undo: ["Undo Flow Edit", "撤销流程修改"],
  redo: ["Redo Flow Edit", "重做流程修改"],
  tidy: ["Tidy Up Flow", "整理流程"],
  fit: ["Fit Flow to View", "显示整个流程"],
  copy_python: ["Copy Flow as Python", "把流程复制为 Python"],
  change_kernel: ["Change Flow's Kernel…", "更换流程的内核…"],
  restart_kernel: ["Restart Flow's Kernel…", "重启流程的内核…"],
  shut_down_kernel: ["Shut Down Flow's Kernel", "关闭流程的内核"],
} as const;

export type Words = Record<keyof typeof WORDS, string>;

export function wordsIn(language: string): Words {
  const column = language.startsWith("zh") ? 1 : 0;
  return Object.fromEntries(Object.entries(WORDS).map(([key, each]) => [key, each[column]])) as Words;
}
